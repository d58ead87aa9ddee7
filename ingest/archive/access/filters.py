"""Closures as database conditions."""

from collections.abc import Callable, Sequence

from django.db.models import Exists, OuterRef, Q

from ingest.archive.access.closures import Closure, Where
from ingest.archive.fields import begins_with
from ingest.archive.models import Membership

GROUP = 50
"""SQLite refuses a condition that is 1,000 levels deep, and each OR in a row is a level."""


def open_captures(closures: Sequence[Closure]) -> Q:
    return _none_of([_closed(closure, _captures_in, "time") for closure in closures])


def open_items(closures: Sequence[Closure]) -> Q:
    """The same for documents that are items of outside collections."""
    return _none_of([_closed(closure, _items_in, "outside_date") for closure in closures])


def _closed(closure: Closure, inside: Callable[[Where], Q], time_field: str) -> Q:
    since = Q(**{f"{time_field}__gte": closure.since}) if closure.since else Q()
    return inside(closure.where) & since & _none_of([inside(where) for where in closure.unless])


def _none_of(conditions: list[Q]) -> Q:
    return Q(*(~Q(*conditions[at : at + GROUP], _connector=Q.OR) for at in range(0, len(conditions), GROUP)))


def _keys_in(where: Where) -> Q:
    exact = [Q(key=where.key)] if where.key else []
    return Q(Q(pk__in=[]), *exact, *map(begins_with, where.prefixes), _connector=Q.OR)


def _captures_in(where: Where) -> Q:
    if where.collection_id:
        return Q(Exists(Membership.objects.filter(capture=OuterRef("pk"), collection_id=where.collection_id)))
    if where.capture_id:
        return Q(pk=where.capture_id)
    return _keys_in(where) | (begins_with(where.post_prefix) & ~Q(method="GET") if where.post_prefix else Q())


def _items_in(where: Where) -> Q:
    return Q(outside_collection_id=where.collection_id) if where.collection_id else _keys_in(where)
