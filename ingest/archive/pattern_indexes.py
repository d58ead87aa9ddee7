"""Removal of the `_like` indexes that Django adds on PostgreSQL."""

from typing import Any

from django.db import connections

PATTERN_INDEXES = r"""
    SELECT indexname FROM pg_indexes
    WHERE schemaname = current_schema() AND tablename = ANY(%s)
        AND indexname LIKE '%%\_like' AND indexdef LIKE '%%\_pattern\_ops)'
"""


def drop_pattern_indexes(*, using: str, **signal: Any) -> None:
    """Drop the second index that each indexed text column gets for LIKE. It follows every `migrate`.

    Prefixes are searched by `fields.begins_with`, so nothing reads these, and a field has no option to leave one out.
    """
    connection = connections[using]
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(PATTERN_INDEXES, [connection.introspection.django_table_names()])
            for (name,) in cursor.fetchall():
                cursor.execute(f"DROP INDEX IF EXISTS {connection.ops.quote_name(name)}")
