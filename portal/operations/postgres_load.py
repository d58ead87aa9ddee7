"""Loading the rows of a SQLite file into PostgreSQL with `COPY`."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction

from ingest.exceptions import Refusal
from portal.operations.tables import Table, lift_time_limits, quoted

# Each gives the statement that takes a thing away and the one that brings it back. They are taken away in this order.
FOREIGN_KEYS, OTHER_KEYS = (
    f"""SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
        format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname, pg_get_constraintdef(oid))
        FROM pg_constraint WHERE contype IN ({kinds}) AND conrelid = ANY(%s::regclass[])"""
    for kinds in ("'f'", "'p', 'u'")
)
INDEXES = """SELECT format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM pg_index WHERE indrelid = ANY(%s::regclass[])"""
TRIGGERS = """SELECT format('ALTER TABLE %%s DISABLE TRIGGER %%I', tgrelid::regclass, tgname),
    format('ALTER TABLE %%s ENABLE TRIGGER %%I', tgrelid::regclass, tgname)
    FROM pg_trigger WHERE NOT tgisinternal AND tgenabled = 'O' AND tgrelid = ANY(%s::regclass[])"""


def load_tables(source: sqlite3.Connection, tables: Sequence[Table]) -> None:
    """Replace the tables' rows with those of a SQLite file that has had the same migrations, all or nothing."""
    names = [table.name for table in tables]
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            lift_time_limits()
            cursor.execute("SET LOCAL TIME ZONE 'UTC'")  # SQLite's times name no zone.
            with _without_keys(names):
                cursor.execute(f"TRUNCATE {quoted(names)}")
                for table in tables:
                    _load_table(source, table)
            for statement in connection.ops.sequence_reset_sql(no_style(), [table.model for table in tables]):
                cursor.execute(statement)
            cursor.execute(f"ANALYZE {quoted(names)}")
    except (DataError, IntegrityError) as error:
        reason = " ".join(str(error).split())
        raise Refusal(f"PostgreSQL refuses a row ({reason}). Its database was not changed.") from None


def _load_table(source: sqlite3.Connection, table: Table) -> None:
    columns = quoted(table.columns)
    # Without FREEZE, the first vacuum would write every page again.
    statement = f'COPY "{table.name}" ({columns}) FROM STDIN (FREEZE)'
    # SQLite takes a quoted name that is no column for a string, unless its table is named too.
    selected = ", ".join(f'"{table.name}"."{column}"' for column in table.columns)
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        for row in source.execute(f'SELECT {selected} FROM "{table.name}"'):
            copy.write_row(row)


@contextmanager
def _without_keys(names: list[str]) -> Iterator[None]:
    """Take keys, indexes and triggers away for the block, as pg_restore adds them last.

    Building an index by sorting is many times faster than row by row, and for a deferred foreign key the server would
    keep a note of every row in memory until the commit.
    """
    undoing = []
    with connection.cursor() as cursor:
        for query in (FOREIGN_KEYS, OTHER_KEYS, INDEXES, TRIGGERS):
            cursor.execute(query, [names])
            for take_away, bring_back in cursor.fetchall():
                cursor.execute(take_away)
                undoing.append(bring_back)
        yield
        for statement in reversed(undoing):
            cursor.execute(statement)
