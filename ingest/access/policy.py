"""The access policy: what one viewer may see, as decisions and as querysets that agree with them."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Any

from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from ingest.access.filters import open_captures, open_items
from ingest.access.restrictions import Access, AccessDecision, AccessSubject, Restriction, restrictions_of
from ingest.access.viewers import PUBLIC, Role, Viewer
from ingest.archive.models import Capture, Collection, Document, Membership, Resource, Rule

RULE_COLUMNS = ("scope", "target", "effect", "reason", "until", "age_days", "www_is_narrower", "role", "networks")

Rows = tuple[tuple[Any, ...], ...]


@dataclass(frozen=True, slots=True)
class Policy:
    """The rules as they stand for one viewer. Load one for each request, so that a change takes effect at once.

    A capture is closed if another user owns it, all its collections are unpublished, or a restriction covers it.
    """

    viewer: Viewer
    today: date
    all_restrictions: tuple[Restriction, ...]
    unpublished: frozenset[int]
    """The collections that this viewer may not know of. Librarians know of all."""

    @classmethod
    def load(cls, viewer: Viewer = PUBLIC) -> "Policy":
        # Every request pays for these two queries, and building them with the ORM costs more than running them.
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {', '.join(RULE_COLUMNS)} FROM archive_rule ORDER BY id")
            rules = tuple(cursor.fetchall())
            cursor.execute(
                "SELECT name, id, published FROM archive_collection"
                " WHERE NOT published OR name IN (SELECT target FROM archive_rule WHERE scope = 'collection')"
            )
            collections = tuple(cursor.fetchall())
        today = timezone.now().date()
        standing = Viewer(role=viewer.role, address=viewer.address if any(networks for *_, networks in rules) else "")
        unpublished = {pk for _, pk, published in collections if not published and viewer.role < Role.LIBRARIAN}
        return cls(viewer, today, _restrictions(rules, collections, standing, today), frozenset(unpublished))

    @property
    def version(self) -> str:
        """Return a hash that changes when the rules close something else to this viewer. It ignores captures' owners.

        It is stored, so it is made of plain values alone: renaming a class or a field must not change it.
        """
        restrictions = tuple(restriction.plain_values() for restriction in self.all_restrictions)
        facts = (self.viewer.user_id, restrictions, sorted(self.unpublished))
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def about(self, keys: Iterable[str]) -> "Policy":
        """Return the policy without the rules that cannot match these keys. Thousands of rules make a query slow."""
        ordered = sorted(keys)

        def matches(prefixes: list[str]) -> bool:
            found = ((prefix, bisect_left(ordered, prefix)) for prefix in prefixes)
            return not prefixes or any(at < len(ordered) and ordered[at].startswith(prefix) for prefix, at in found)

        kept = (restriction for restriction in self.all_restrictions if matches(restriction.where.key_prefixes))
        return replace(self, all_restrictions=tuple(kept))

    def restrictions(self, readable: bool = False) -> list[Restriction]:
        """Return the restrictions on listing a capture, or with `readable` on reading it."""
        return [restriction for restriction in self.all_restrictions if readable or not restriction.decision.listed]

    def decide(self, capture: Capture) -> AccessDecision:
        """Decide on a capture. For a list, prefetch `memberships`, which are read if a collection is restricted."""
        if capture.owner_id not in (None, self.viewer.user_id):
            return AccessDecision(Access.PRIVATE)
        targets = (where for restriction in self.all_restrictions for where in (restriction.where, *restriction.unless))
        by_collection = self.unpublished or any(where.collection_id for where in targets)
        collection_ids = {member.collection_id for member in capture.memberships.all()} if by_collection else set()
        subject = AccessSubject(capture.id, capture.key, capture.method, capture.time, collection_ids, capture.site)
        return self._decide(subject)

    def decide_item(self, item: Document) -> AccessDecision:
        """Decide on an item of an external collection."""
        collection_ids = {item.outside_collection_id or 0}
        return self._decide(AccessSubject("", item.key, "GET", item.outside_date, collection_ids, item.site))

    def _decide(self, subject: AccessSubject) -> AccessDecision:
        if self.unpublished and self.unpublished.issuperset(subject.collection_ids):
            return AccessDecision(Access.HIDDEN)
        restriction = next((restriction for restriction in self.all_restrictions if restriction.closes(subject)), None)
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
        captured = Exists(self.captures(readable).filter(document=OuterRef("pk")))
        outside = Q(outside_collection__isnull=False) & ~Q(outside_collection_id__in=self.unpublished)
        return Document.objects.filter(captured | (outside & open_items(self.restrictions(readable))))

    def newest_documents(self, resource_ids: Iterable[str], readable: bool = False) -> dict[str, str]:
        """Map each resource id to the id of its visible document that was captured last."""
        times = self.captures(readable).filter(document=OuterRef("pk")).order_by("-time").values("time")
        documents = self.documents(readable).filter(resource_id__in=list(resource_ids))
        oldest_first = documents.alias(last=Subquery(times[:1])).order_by(F("last").asc(nulls_first=True), "id")
        return dict(oldest_first.values_list("resource_id", "id"))

    def resources(self, readable: bool = False) -> QuerySet[Resource]:
        """Return the resources that have a visible document."""
        return Resource.objects.filter(Exists(self.documents(readable).filter(resource=OuterRef("pk"))))

    def collections(self) -> QuerySet[Collection]:
        """Return the collections that the viewer may know of. Staff know of embargoed ones too."""
        closed = [
            restriction.where.collection_id
            for restriction in self.restrictions()
            if restriction.where.collection_id and not restriction.unless and not restriction.since
            if self.viewer.role < Role.LIBRARIAN or restriction.decision.access is not Access.EMBARGOED
        ]
        return Collection.objects.exclude(id__in=[*self.unpublished, *closed])

    @property
    def embargoes(self) -> dict[int, date | None]:
        """Map each embargoed collection's id to the day on which it opens, or to None for an embargo by age."""
        days: dict[int, list[date]] = {}
        for restriction in self.all_restrictions:
            if restriction.where.collection_id and restriction.decision.access is Access.EMBARGOED:
                days.setdefault(restriction.where.collection_id, []).extend(filter(None, [restriction.decision.until]))
        return {collection_id: max(ends, default=None) for collection_id, ends in days.items()}


@lru_cache(maxsize=16)
def _restrictions(rules: Rows, collections: Rows, viewer: Viewer, today: date) -> tuple[Restriction, ...]:
    """Build the restrictions. The cache key is the rows themselves, so a changed rule cannot be missed."""
    made = [Rule(**dict(zip(RULE_COLUMNS, row, strict=True))) for row in rules]
    return tuple(restrictions_of(made, {name: pk for name, pk, _published in collections}, viewer, today))
