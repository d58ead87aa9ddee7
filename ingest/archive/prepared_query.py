"""Querysets that are compiled once and run many times.

Django takes about ten times as long to build an indexed lookup as the database takes to run it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar, cast

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Field, Model, Q, QuerySet, Value
from django.db.models.sql.compiler import SQLCompiler

M = TypeVar("M", bound=Model)
CHUNK_SIZE = 2000


@dataclass(frozen=True, slots=True)
class _Placeholder:
    position: int
    field: "Field[Any, Any]"


class PreparedQuery(Generic[M]):
    """A queryset that caches its SQL for each set of lookups, order and slice. Rows are never cached."""

    def __init__(self, queryset: QuerySet[M], fields: Sequence[str] = ()) -> None:
        self.queryset = queryset
        self.fields = fields or [field.attname for field in queryset.model._meta.concrete_fields]
        self._compiled = lru_cache(maxsize=16)(self._compile)

    def rows(
        self, where: Q, order: tuple[str, ...] = (), start: int = 0, stop: int | None = None
    ) -> Iterator[Sequence[Any]]:
        """Yield the rows of `queryset.filter(where).order_by(*order).values_list(*fields)[start:stop]`.

        `where` can only join, with AND, comparisons of the model's own fields to single values other than None.
        """
        assert where.connector == Q.AND and not where.negated
        lookups, values = zip(*cast(list[tuple[str, Any]], where.children), strict=True)
        try:
            compiler, sql, template = self._compiled(lookups, order, start, stop)
        except EmptyResultSet:
            return
        parameters = [
            slot.field.get_db_prep_value(values[slot.position], connection) if isinstance(slot, _Placeholder) else slot
            for slot in template
        ]
        is_long = stop is None or stop - start > CHUNK_SIZE
        streams = is_long and not connection.settings_dict.get("DISABLE_SERVER_SIDE_CURSORS")
        with connection.chunked_cursor() if streams else connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            yield from compiler.results_iter(iter(lambda: cursor.fetchmany(CHUNK_SIZE), []))

    def instances(self, where: Q, order: tuple[str, ...] = (), *, limit: int) -> list[M]:
        model = self.queryset.model
        return [model.from_db(connection.alias, self.fields, row) for row in self.rows(where, order, stop=limit)]

    def _compile(
        self, lookups: tuple[str, ...], order: tuple[str, ...], start: int, stop: int | None
    ) -> tuple[SQLCompiler, str, Sequence[Any]]:
        fields: list[Any] = [self.queryset.model._meta.get_field(lookup.partition("__")[0]) for lookup in lookups]
        where = Q(*((lookup, Value(_Placeholder(at, fields[at]))) for at, lookup in enumerate(lookups)))
        rows = self.queryset.filter(where).order_by(*order).values_list(*self.fields)[start:stop]
        compiler = rows.query.get_compiler(connection.alias)
        return compiler, *compiler.as_sql()
