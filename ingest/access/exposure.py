"""What the public can still read after something is closed, and what a release would open."""

from dataclasses import dataclass, replace

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ingest.access.policy import Policy
from ingest.access.restrictions import Access
from ingest.archive.models import Capture, Collection, Membership

MAX_COUNTED = 500
MAX_NAMED = 5


@dataclass(frozen=True, slots=True)
class StillPublic:
    """The captures that anyone can read although they are, or repeat, something that was closed."""

    captures: int
    more: bool
    """There are more than were counted."""
    collections: list[str]
    urls: list[str]
    """The first few."""

    @property
    def notice(self) -> str:
        if not self.captures:
            return ""
        message = ngettext(
            "%(count)s capture of the same pages or content is still public, in %(collections)s: %(urls)s",
            "%(count)s captures of the same pages or content are still public, in %(collections)s. Some: %(urls)s",
            self.captures,
        )
        count = _("At least %(count)d") % {"count": self.captures} if self.more else self.captures
        urls = ", ".join(url[:150] for url in self.urls)
        return message % {"count": count, "collections": ", ".join(self.collections[:MAX_NAMED]), "urls": urls}


def still_public(closed: QuerySet[Capture]) -> StillPublic:
    """Find what is still public of these captures: themselves, their pages' other versions, and identical payloads."""
    public, contents = Policy.load().captures(readable=True), _contents(closed)
    urls: dict[str, str] = {}
    # A query for each, because an OR of subqueries would use no index.
    for column, among in (("id", closed), ("key", contents), ("sha256", contents)):
        same = public.filter(**{f"{column}__in": among.values(column)})
        urls |= dict(same.values_list("id", "url")[: MAX_COUNTED + 1])
    ids = list(urls)[:MAX_COUNTED]
    collections = Collection.objects.filter(published=True, memberships__capture__in=ids)
    names = sorted(collections.values_list("name", flat=True).distinct())
    return StillPublic(len(ids), len(urls) > len(ids), names, sorted(set(urls.values()))[:MAX_NAMED])


def identical_captures(captures: QuerySet[Capture]) -> QuerySet[Capture]:
    """Return the other public captures that have the payload of one of these."""
    public = Policy.load().captures(readable=True)
    return public.filter(sha256__in=_contents(captures).values("sha256")).exclude(id__in=captures.values("id"))


def opened_by_release(collection: Collection) -> int:
    """Count the captures, or external items, that the public would newly see if the collection were published.

    Embargoed ones count, because they then open without anyone acting again.
    """
    now = Policy.load()
    if collection.id not in now.unpublished:
        return 0
    lasting = now.all_restrictions.filter(lambda restriction: restriction.decision.access is not Access.EMBARGOED)
    released = replace(now, all_restrictions=lasting, unpublished=frozenset())
    if collection.outside:
        return released.documents().filter(outside_collection=collection).count()
    published = Membership.objects.filter(capture=OuterRef("pk")).exclude(collection_id__in=now.unpublished)
    return released.captures().filter(~Exists(published), memberships__collection=collection).count()


def _contents(captures: QuerySet[Capture]) -> QuerySet[Capture]:
    """Keep the pages, if there are any: unrelated sites share scripts, error pages and empty bodies."""
    answers = captures.filter(status__range=(200, 299), size__gt=0).exclude(owner__isnull=False)
    pages = answers.exclude(document=None)
    return pages if pages.exists() else answers
