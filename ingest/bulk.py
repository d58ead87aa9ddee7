"""Batching and bulk inserts."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper

T = TypeVar("T")


def batched(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Yield lists short enough for one `IN (…)` or one short transaction."""
    iterator = iter(items)
    return iter(lambda: list(islice(iterator, size)), [])


def batched_ids(rows: "models.QuerySet[Any]", size: int = 500) -> Iterator[list[str]]:
    """Yield the rows' text ids in ordered batches, one query each, so that long work holds no cursor open."""
    ids, last = rows.order_by("id").values_list("id", flat=True), ""
    while batch := list(ids.filter(id__gt=last)[:size]):
        yield batch
        last = batch[-1]


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[Any]], *, using: str = DEFAULT_DB_ALIAS
) -> None:
    """Insert rows, skipping any that break a unique key. It makes no model objects, which are slow to build."""
    if not rows:
        return
    connection = connections[using]
    fields = {field.attname: field for field in model._meta.concrete_fields}
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(fields[name].column)) for name in names)
    placeholders = ", ".join(["%s"] * len(names))
    adapters = [(at, adapt) for at, name in enumerate(names) if (adapt := _adapter(fields[name], connection))]
    adapted = [list(row) for row in rows]
    for row in adapted:
        for at, adapt in adapters:
            if row[at] is not None:
                row[at] = adapt(row[at])
    with connection.cursor() as cursor:
        table = quote(model._meta.db_table)
        cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({placeholders}) ON CONFLICT DO NOTHING", adapted)


def _adapter(field: "models.Field[Any, Any]", connection: BaseDatabaseWrapper) -> Callable[[Any], Any] | None:
    if isinstance(field, models.ForeignKey):
        return _adapter(field.target_field, connection)
    if isinstance(field, models.CharField | models.TextField | models.IntegerField | models.BinaryField):
        return None
    if isinstance(field, models.DateTimeField):
        return lru_cache(maxsize=1)(connection.ops.adapt_datetimefield_value)
    if isinstance(field, models.JSONField):
        return lambda value: json.dumps(value, ensure_ascii=False, separators=(",", ":"), cls=field.encoder)
    return lambda value: field.get_db_prep_save(value, connection)
