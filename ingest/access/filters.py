"""Restrictions as query conditions. Rules of one shape share a condition, since there can be thousands."""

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

MAX_ORS = 50
"""SQLite refuses a condition that is 1,000 levels deep, and each OR in a row is a level."""


def open_captures(restrictions: Sequence[Restriction]) -> Q:
    """Match the captures that no restriction closes."""
    return _open(restrictions, captures_in, "time")


def open_items(restrictions: Sequence[Restriction]) -> Q:
    """Match the external items that no restriction closes."""
    return _open(restrictions, items_in, "outside_date")


def _open(restrictions: Sequence[Restriction], inside: Callable[[Sequence[RuleTarget]], Q], time_field: str) -> Q:
    shapes: dict[tuple[tuple[RuleTarget, ...], datetime | None], list[RuleTarget]] = defaultdict(list)
    for restriction in restrictions:
        shapes[restriction.unless, restriction.since].append(restriction.where)
    closed = [
        inside(targets) & (Q(**{f"{time_field}__gte": since}) if since else Q()) & (~inside(unless) if unless else Q())
        for (unless, since), targets in shapes.items()
    ]
    return Q(*(~_any(group) for group in batched(closed, MAX_ORS)))


def captures_in(targets: Sequence[RuleTarget]) -> Q:
    collection_ids = [target.collection_id for target in targets if target.collection_id]
    member = Exists(Membership.objects.filter(capture=OuterRef("pk"), collection_id__in=collection_ids))
    return _any(
        [
            _keys_in(targets),
            _in(F("id"), [target.capture_id for target in targets if target.capture_id]),
            ~Q(method="GET") & _beginning_with(target.post_prefix for target in targets if target.post_prefix),
            *([Q(member)] if collection_ids else []),
        ]
    )


def items_in(targets: Sequence[RuleTarget]) -> Q:
    collection_ids = [target.collection_id for target in targets if target.collection_id]
    return _keys_in(targets) | Q(outside_collection__in=collection_ids)


def _keys_in(targets: Sequence[RuleTarget]) -> Q:
    keys = [target.key for target in targets if target.key]
    prefixes = (prefix for target in targets for prefix in target.prefixes)
    sites = [target.site for target in targets if target.site]
    return _in(F("key"), keys) | _beginning_with(prefixes) | _in(F("site"), sites)


def _beginning_with(prefixes: Iterable[str]) -> Q:
    by_length = defaultdict(list)
    for prefix in prefixes:
        by_length[len(prefix)].append(prefix)
    return _any([_in(Left("key", length), same) for length, same in by_length.items()])


def _in(text: F | Left, values: list[str]) -> Q:
    """Build an `IN` from raw SQL, because the ORM would prepare each value again on every use."""
    return Q(In(text, RawSQL(", ".join(["%s"] * len(values)), values, TextField()))) if values else Q(pk__in=[])


def _any(conditions: list[Q]) -> Q:
    return Q(Q(pk__in=[]), *conditions, _connector=Q.OR)
