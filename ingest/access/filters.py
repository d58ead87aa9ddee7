"""Restrictions as query conditions.

The SQL is written once for each set of restrictions, because the ORM would prepare thousands of values on every use.
"""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import BooleanField, Expression, F, Q
from django.db.models.sql.compiler import SQLCompiler

from ingest.access.key_conditions import Sql, any_of, begins_with_any, is_in, post_path
from ingest.access.restriction_set import RestrictionSet
from ingest.access.restrictions import RuleTarget

CAPTURE_COLUMNS = {"key": "key", "site": "site", "time": "time", "id": "id", "method": "method"}
ITEM_COLUMNS = {"key": "key", "site": "site", "time": "outside_date", "collection": "outside_collection"}


def open_captures(restrictions: RestrictionSet) -> Q:
    """Match the captures that no restriction closes."""
    return Q(_Condition(restrictions.derived(_open, False), CAPTURE_COLUMNS)) if restrictions else Q()


def open_items(restrictions: RestrictionSet) -> Q:
    """Match the external items that no restriction closes."""
    return Q(_Condition(restrictions.derived(_open, True), ITEM_COLUMNS)) if restrictions else Q()


def captures_in(targets: Sequence[RuleTarget]) -> Q:
    return Q(_Condition(_inside(targets, False), CAPTURE_COLUMNS))


def items_in(targets: Sequence[RuleTarget]) -> Q:
    return Q(_Condition(_inside(targets, True), ITEM_COLUMNS))


def _open(restrictions: RestrictionSet, of_items: bool) -> Sql:
    closed = []
    for group in restrictions.groups:
        parts = [_inside(group.targets, of_items)]
        if group.since:
            parts.insert(0, Sql("{time} >= %s", [connection.ops.adapt_datetimefield_value(group.since)]))
        if group.unless:
            parts.append(_inside(group.unless, of_items).within("NOT ", ""))
        closed.append(Sql.join(" AND ", parts))
    # PostgreSQL expects a `<>` to keep nearly all rows, and a bare CASE to keep half.
    return any_of(closed).within("CAST(", " AS integer) <> 1")


def _inside(targets: Sequence[RuleTarget], of_items: bool) -> Sql:
    collection_ids = {target.collection_id for target in targets if target.collection_id}
    conditions = [
        is_in("{key}", {target.key for target in targets if target.key}),
        *begins_with_any({prefix for target in targets for prefix in target.prefixes}),
        is_in("{site}", {target.site for target in targets if target.site}),
    ]
    if of_items:
        return any_of([*conditions, is_in("{collection}", collection_ids)])
    conditions.append(is_in("{id}", {target.capture_id for target in targets if target.capture_id}))
    if posts := is_in(post_path(), {target.post_prefix for target in targets if target.post_prefix}):
        conditions.append(posts.within("{method} <> 'GET' AND ", ""))
    if ruled := is_in("ruled.collection_id", collection_ids):
        conditions.append(
            ruled.within("EXISTS (SELECT 1 FROM archive_membership ruled WHERE ruled.capture_id = {id} AND ", ")")
        )
    return any_of(conditions)


class _Condition(Expression):
    """Ready SQL, in which only the columns are filled in, since a subquery renames its table."""

    def __init__(self, sql: Sql, columns: dict[str, str]) -> None:
        super().__init__(BooleanField())
        self.sql, self.names = sql, list(columns)
        self.columns: list[Any] = [F(field) for field in columns.values()]

    def get_source_expressions(self) -> list[Any]:
        return self.columns

    def set_source_expressions(self, expressions: Sequence[Any]) -> None:
        self.columns = list(expressions)

    def as_sql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> tuple[str, list[Any]]:
        columns = {name: compiler.compile(column)[0] for name, column in zip(self.names, self.columns, strict=True)}
        return f"({self.sql.text.format_map(columns)})", list(self.sql.values)
