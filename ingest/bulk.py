"""Batching, and bulk inserts and updates."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

T = TypeVar("T")
Field: TypeAlias = "models.Field[Any, Any]"

COPY_FROM = 30
"""Fewer rows than this are not worth the round trips of a `COPY`."""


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
    """Insert rows, skipping any that break a unique key. It makes no model objects, which are slow to build.

    Rows go in by the order of that key, so that two workers with the same rows wait for each other but never deadlock.
    """
    if not rows:
        return
    connection = connections[using]
    fields = {field.attname: field for field in model._meta.concrete_fields}
    given = [fields[name] for name in names]
    if key := _unique_key(model, names):
        rows = sorted(rows, key=itemgetter(*key))
    table, quote = connection.ops.quote_name(model._meta.db_table), connection.ops.quote_name
    columns, adapted = ", ".join(quote(str(field.column)) for field in given), _adapted(rows, given, connection)
    if connection.vendor == "postgresql" and len(rows) >= COPY_FROM:
        _copy_new(connection, table, columns, given, adapted)
    else:
        placeholders = ", ".join(["%s"] * len(names))
        with connection.cursor() as cursor:
            insert = f"INSERT INTO {table} ({columns}) VALUES ({placeholders}) ON CONFLICT DO NOTHING"
            cursor.executemany(insert, adapted)


def update_rows(instances: Sequence[models.Model], names: Sequence[str]) -> None:
    """Save these fields of the instances, in the order of their keys. `bulk_update` takes long to build its SQL."""
    if not instances:
        return
    connection, options = connections[DEFAULT_DB_ALIAS], instances[0]._meta
    fields: list[Any] = [*map(options.get_field, names), options.pk]
    *assignments, condition = [f"{connection.ops.quote_name(field.column)} = %s" for field in fields]
    rows = sorted(map(attrgetter(*(field.attname for field in fields)), instances), key=itemgetter(-1))
    with connection.cursor() as cursor:
        update = f"UPDATE {connection.ops.quote_name(options.db_table)} SET {', '.join(assignments)} WHERE {condition}"
        cursor.executemany(update, _adapted(rows, fields, connection))


def _unique_key(model: type[models.Model], names: Sequence[str]) -> list[int]:
    """Return the places among `names` of the first unique key that they hold, but for its nullable columns."""
    options = model._meta
    constraints = [rule.fields for rule in options.constraints if isinstance(rule, models.UniqueConstraint)]
    named: list[list[Any]] = [list(map(options.get_field, key)) for key in (*constraints, *options.unique_together)]
    for key in (options.pk_fields, *named, *([field] for field in options.concrete_fields if field.unique)):
        if key and all(field.attname in names for field in key):
            return [names.index(field.attname) for field in key if not field.null]
    return []


def _copy_new(
    connection: BaseDatabaseWrapper, table: str, columns: str, fields: Sequence[Any], rows: Sequence[Sequence[Any]]
) -> None:
    """Insert rows on PostgreSQL by `COPY`, through a temporary table, since `COPY` itself cannot skip a row.

    That table is left empty for the connection's next batch: making one each time would bloat the system catalogue.
    It is used within one transaction, so a pooler may give the next batch another connection.
    """
    definition = ", ".join(f"c{at} {field.rel_db_type(connection)}" for at, field in enumerate(fields))
    staging = f"pg_temp.staging_{hashlib.sha256(definition.encode()).hexdigest()[:16]}"
    staged = ", ".join(f"c{at}" for at in range(len(fields)))
    with transaction.atomic(connection.alias, savepoint=False), connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE IF NOT EXISTS {staging} ({definition}, place integer)")
        with connection.wrap_database_errors, cursor.copy(f"COPY {staging} FROM STDIN") as copy:
            for place, row in enumerate(rows):
                copy.write_row((*row, place))
        cursor.execute(
            f"INSERT INTO {table} ({columns}) SELECT {staged} FROM {staging} ORDER BY place ON CONFLICT DO NOTHING"
        )
        cursor.execute(f"TRUNCATE {staging}")


def _adapted(
    rows: Sequence[Sequence[Any]], fields: Sequence[Field], connection: BaseDatabaseWrapper
) -> Sequence[Sequence[Any]]:
    adapters = [(at, adapt) for at, field in enumerate(fields) if (adapt := _adapter(field, connection))]
    if not adapters:
        return rows
    adapted = [list(row) for row in rows]
    for row in adapted:
        for at, adapt in adapters:
            if row[at] is not None:
                row[at] = adapt(row[at])
    return adapted


def _adapter(field: Field, connection: BaseDatabaseWrapper) -> Callable[[Any], Any] | None:
    if isinstance(field, models.ForeignKey):
        return _adapter(field.target_field, connection)
    if isinstance(field, models.CharField | models.TextField | models.IntegerField | models.BinaryField):
        return None
    if isinstance(field, models.DateTimeField):
        return lru_cache(maxsize=1)(connection.ops.adapt_datetimefield_value)
    if isinstance(field, models.JSONField):
        return lambda value: json.dumps(value, ensure_ascii=False, separators=(",", ":"), cls=field.encoder)
    return lambda value: field.get_db_prep_save(value, connection)
