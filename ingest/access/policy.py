"""The access policy: what one viewer may see, as decisions and as querysets that agree with them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime

from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from ingest.access.filters import open_captures, open_items
from ingest.access.restriction_set import RestrictionSet
from ingest.access.restrictions import Access, AccessDecision, AccessSubject
from ingest.access.stored_rules import stored_rules
from ingest.access.viewers import PUBLIC, Role, Viewer
from ingest.archive.models import Capture, Collection, Document, Membership, Resource
from ingest.archive.subqueries import has_row
from ingest.warc.urls import KEY_LENGTH, site_of, url_key

FEW_RESTRICTIONS = 50
"""Fewer than this many cost a query less than it costs to look up which of them matter."""


@dataclass(frozen=True, slots=True)
class Policy:
    """The rules as they stand for one viewer. Load one for each request, so that a change takes effect at once.

    A capture is closed if another user owns it, all its collections are unpublished, or a restriction covers it.
    """

    viewer: Viewer
    today: date
    all_restrictions: RestrictionSet
    unpublished: frozenset[int]
    """The collections that this viewer may not know of. Librarians know of all."""

    @classmethod
    def load(cls, viewer: Viewer = PUBLIC) -> "Policy":
        rules, today = stored_rules(), timezone.now().date()
        named = "".join(", %s" for _name in rules.collection_names)
        # Every request pays for this query, and building it with the ORM costs more than running it.
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT name, id, published FROM archive_collection WHERE NOT published OR name IN (''{named})",
                rules.collection_names,
            )
            collections = cursor.fetchall()
        unpublished = {pk for _, pk, published in collections if not published and viewer.role < Role.LIBRARIAN}
        restrictions = rules.restrictions(viewer, today, {name: pk for name, pk, _published in collections})
        return cls(viewer, today, restrictions, frozenset(unpublished))

    @property
    def version(self) -> str:
        """Return a hash that changes when the rules close something else to this viewer. It ignores captures' owners.

        It is stored, so it is made of plain values alone: renaming a class or a field must not change it.
        """
        return self.all_restrictions.derived(RestrictionSet.digest, self.viewer.user_id, self.unpublished)

    def about(self, keys: Iterable[str]) -> "Policy":
        """Return a policy that is right for these keys only, and whose queries leave out all other rules."""
        return replace(self, all_restrictions=self.all_restrictions.about(list(keys)))

    def about_url(self, url: str) -> "Policy":
        """Return a policy that is right for one URL's captures only."""
        return self.about([url_key(url)[:KEY_LENGTH]])

    def under(self, prefixes: Iterable[str]) -> "Policy":
        """Return a policy that is right only for the keys with one of these prefixes."""
        return replace(self, all_restrictions=self.all_restrictions.under(list(prefixes)))

    def about_resources(self, resource_ids: Iterable[str]) -> "Policy":
        """Return a policy that is right for these resources only. With a site among them, it is the whole policy."""
        if len(self.all_restrictions) < FEW_RESTRICTIONS:
            return self
        rows = list(Resource.objects.filter(id__in=list(resource_ids)).values_list("kind", "key", "documents__key"))
        if any(kind == Resource.Kind.SITE for kind, _own, _key in rows):
            return self
        return self.about({key for _kind, *keys in rows for key in keys if key})

    def restrictions(self, readable: bool = False) -> RestrictionSet:
        """Return the restrictions on listing a capture, or with `readable` on reading it."""
        return self.all_restrictions if readable else self.all_restrictions.on_listing

    def decide(self, capture: Capture) -> AccessDecision:
        """Decide on a capture. For a list, prefetch `memberships`, which are read if a collection is restricted."""
        if capture.owner_id not in (None, self.viewer.user_id):
            return AccessDecision(Access.PRIVATE)
        by_collection = self.unpublished or self.all_restrictions.on_collections
        collection_ids = {member.collection_id for member in capture.memberships.all()} if by_collection else set()
        subject = AccessSubject(capture.id, capture.key, capture.method, capture.time, collection_ids, capture.site)
        return self._decide(subject)

    def decide_item(self, item: Document) -> AccessDecision:
        """Decide on an item of an external collection."""
        collection_ids = {item.outside_collection_id or 0}
        return self._decide(AccessSubject("", item.key, "GET", item.outside_date, collection_ids, item.site))

    def decide_address(self, url: str, time: datetime) -> AccessDecision:
        """Decide on what an address showed at a time, by the rules that a capture of it would come under."""
        return self._by_rules(AccessSubject("", url_key(url)[:KEY_LENGTH], "GET", time, (), site_of(url)))

    def _decide(self, subject: AccessSubject) -> AccessDecision:
        if self.unpublished and self.unpublished.issuperset(subject.collection_ids):
            return AccessDecision(Access.HIDDEN)
        return self._by_rules(subject)

    def _by_rules(self, subject: AccessSubject) -> AccessDecision:
        restriction = next(self.all_restrictions.closing(subject), None)
        if restriction is None:
            return AccessDecision(Access.OPEN)
        if restriction.since and subject.time:
            opens = subject.time.toordinal() + (self.today - restriction.since.date()).days + 1
            return replace(restriction.decision, until=date.fromordinal(min(opens, date.max.toordinal())))
        return restriction.decision

    def captures(self, readable: bool = False) -> QuerySet[Capture]:
        owned = Q(owner_id=self.viewer.user_id) if self.viewer.user_id else Q()
        captures = Capture.objects.filter(Q(owner=None) | owned, open_captures(self.restrictions(readable)))
        if not self.unpublished:
            return captures
        published = Membership.objects.filter(capture=OuterRef("pk")).exclude(collection_id__in=self.unpublished)
        return captures.filter(Exists(published))

    def documents(self, readable: bool = False) -> QuerySet[Document]:
        """Return the documents with a capture that the viewer may see, and the visible external items."""
        captured = has_row(self.captures(readable).filter(document=OuterRef("pk")))
        outside = Q(outside_collection__isnull=False) & ~Q(outside_collection_id__in=self.unpublished)
        return Document.objects.filter(captured | (outside & open_items(self.restrictions(readable))))

    def newest_documents(self, resource_ids: Iterable[str], readable: bool = False) -> dict[str, str]:
        """Map each resource id to the id of its visible document that was captured last."""
        policy = self.about_resources(ids := list(resource_ids))
        times = policy.captures(readable).filter(document=OuterRef("pk")).order_by("-time").values("time")
        documents = policy.documents(readable).filter(resource_id__in=ids)
        oldest_first = documents.alias(last=Subquery(times[:1])).order_by(F("last").asc(nulls_first=True), "id")
        return dict(oldest_first.values_list("resource_id", "id"))

    def resources(self, readable: bool = False) -> QuerySet[Resource]:
        """Return the resources that have a visible document."""
        return Resource.objects.filter(Exists(self.documents(readable).filter(resource=OuterRef("pk"))))

    def collections(self) -> QuerySet[Collection]:
        """Return the collections that the viewer may know of. Staff know of embargoed ones too."""
        closed = [
            restriction.where.collection_id
            for restriction in self.all_restrictions.on_collections.on_listing
            if not restriction.unless and not restriction.since
            if self.viewer.role < Role.LIBRARIAN or restriction.decision.access is not Access.EMBARGOED
        ]
        return Collection.objects.exclude(id__in=[*self.unpublished, *closed])

    @property
    def embargoes(self) -> dict[int, date | None]:
        """Map each embargoed collection's id to the day on which it opens, or to None for an embargo by age."""
        days: dict[int, list[date]] = {}
        for restriction in self.all_restrictions.on_collections:
            if restriction.where.collection_id and restriction.decision.access is Access.EMBARGOED:
                days.setdefault(restriction.where.collection_id, []).extend(filter(None, [restriction.decision.until]))
        return {collection_id: max(ends, default=None) for collection_id, ends in days.items()}
