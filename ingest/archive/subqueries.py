"""A condition on related rows whose cost follows the rows that are asked about."""

from typing import Any

from django.db.models import Q, QuerySet, Subquery
from django.db.models.lookups import IsNull


def has_row(related: QuerySet[Any]) -> Q:
    """Match where a correlated query finds a row. Use it for `Exists` inside an OR.

    There PostgreSQL may hash all that `Exists` can find, a whole table, to answer for a few hundred rows.
    """
    return Q(IsNull(Subquery(related.order_by().values("pk")[:1]), False))
