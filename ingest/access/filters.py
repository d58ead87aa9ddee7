"""Closures as database conditions. Rules of one shape share a condition, since there can be thousands."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from django.db.models import Exists, F, OuterRef, Q, TextField
from django.db.models.expressions import RawSQL
from django.db.models.functions import Left
from django.db.models.lookups import In

from ingest.access.restrictions import Restriction, RuleTarget
from ingest.archive.models import Membership
from ingest.bulk import batched

GROUP = 50
"""SQLite refuses a condition that is 1,000 levels deep, and each OR in a row is a level."""


def open_captures(restrictions: Sequence[Restriction]) -> Q:
    return _open(restrictions, _captures_in, "time")


def open_items(restrictions: Sequence[Restriction]) -> Q:
    """The same for documents that are items of outside collections."""
    return _open(restrictions, _items_in, "outside_date")


def _open(restrictions: Sequence[Restriction], inside: Callable[[Sequence[RuleTarget]], Q], time_field: str) -> Q:
    shapes: dict[tuple[tuple[RuleTarget, ...], datetime | None], list[RuleTarget]] = defaultdict(list)
    for restriction in restrictions:
        shapes[restriction.unless, restriction.since].append(restriction.where)
    closed = [
        inside(places) & (Q(**{f"{time_field}__gte": since}) if since else Q()) & (~inside(unless) if unless else Q())
        for (unless, since), places in shapes.items()
    ]
    return Q(*(~_any(group) for group in batched(closed, GROUP)))


def _captures_in(places: Sequence[RuleTarget]) -> Q:
    collection_ids = [where.collection_id for where in places if where.collection_id]
    member = Exists(Membership.objects.filter(capture=OuterRef("pk"), collection_id__in=collection_ids))
    return _any(
        [
            _keys_in(places),
            _among(F("id"), [where.capture_id for where in places if where.capture_id]),
            ~Q(method="GET") & _beginning_with(where.post_prefix for where in places if where.post_prefix),
            *([Q(member)] if collection_ids else []),
        ]
    )


def _items_in(places: Sequence[RuleTarget]) -> Q:
    return _keys_in(places) | Q(outside_collection__in=[where.collection_id for where in places if where.collection_id])


def _keys_in(places: Sequence[RuleTarget]) -> Q:
    keys = [where.key for where in places if where.key]
    return _among(F("key"), keys) | _beginning_with(prefix for where in places for prefix in where.prefixes)


def _beginning_with(prefixes: Iterable[str]) -> Q:
    by_length = defaultdict(list)
    for prefix in prefixes:
        by_length[len(prefix)].append(prefix)
    return _any([_among(Left("key", length), same) for length, same in by_length.items()])


def _among(text: F | Left, values: list[str]) -> Q:
    """The ORM would prepare each value by itself, every time that the condition is used."""
    return Q(In(text, RawSQL(", ".join(["%s"] * len(values)), values, TextField()))) if values else Q(pk__in=[])


def _any(conditions: list[Q]) -> Q:
    return Q(Q(pk__in=[]), *conditions, _connector=Q.OR)
