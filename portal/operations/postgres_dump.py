"""A dump: PostgreSQL's rows in a SQLite file whose tables have no keys or indexes, so that writing it only appends.

It also holds an empty SQLite database of the release that wrote it. Any later release can fill that and migrate it.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from django.db import connection, transaction

from portal.database_identity import DUMP_ID
from portal.operations.tables import Table, lift_time_limits, quoted

TEMPLATE = "hramba_template"
# How to select each of PostgreSQL's types as Django stores it in SQLite. Any other is selected as text.
CASTS = {
    "smallint": ("{}", "int8"),
    "integer": ("{}", "int8"),
    "bigint": ("{}", "int8"),
    "boolean": ("{}::int", "int8"),
    "double precision": ("{}", "float8"),
    "bytea": ("{}", "bytea"),
    "uuid": ("replace({}::text, '-', '')", "text"),
    "date": ("to_char({}, 'YYYY-MM-DD')", "text"),
    "timestamp with time zone": (
        "replace(to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '')",
        "text",
    ),
}


def write_dump(target: Path, tables: Sequence[Table], template: Path) -> None:
    """Stream the tables, as they were at one moment, into a new file. `template` is a newly migrated SQLite file."""
    with closing(_open_draft(target)) as dump, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        lift_time_limits()
        # A table that was truncated or rewritten after the snapshot would look empty in it.
        cursor.execute(f"LOCK TABLE {quoted(table.name for table in tables)} IN ACCESS SHARE MODE")
        dump.execute(f"PRAGMA application_id = {DUMP_ID}")
        dump.execute(f"CREATE TABLE {TEMPLATE} AS SELECT ? AS database", [template.read_bytes()])
        for table in tables:
            _dump_table(table, dump)
        dump.commit()


def unpack_dump(source: Path, target: Path) -> None:
    """Make a whole SQLite database of a dump, with the tables and indexes of the release that wrote it."""
    uri = f"{source.absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, uri=True)) as dump:
        target.write_bytes(dump.execute(f"SELECT database FROM {TEMPLATE}").fetchone()[0])
    with closing(_open_draft(target)) as database:
        database.execute("ATTACH ? AS dump", [uri])
        listed = "SELECT type, name, sql FROM main.sqlite_master WHERE type IN ('index', 'trigger') AND sql IS NOT NULL"
        deferred = database.execute(listed).fetchall()
        for kind, name, _definition in deferred:
            database.execute(f'DROP {kind} main."{name}"')
        for (name,) in database.execute("SELECT name FROM dump.sqlite_master WHERE name != ?", [TEMPLATE]).fetchall():
            columns = quoted(row[1] for row in database.execute(f'PRAGMA dump.table_info("{name}")'))
            database.execute(f'DELETE FROM main."{name}"')
            database.execute(f'INSERT INTO main."{name}" ({columns}) SELECT {columns} FROM dump."{name}"')
        for _kind, _name, definition in deferred:
            database.execute(definition)
        database.commit()


def _dump_table(table: Table, dump: sqlite3.Connection) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT attname, atttypid::regtype::text FROM pg_attribute WHERE attrelid = %s::regclass", [table.name]
        )
        types = dict(cursor.fetchall())
        casts = {column: CASTS.get(types[column], ("{}", "text")) for column in table.columns}
        values = ", ".join(f"({value.format(quoted([column]))})::{kind}" for column, (value, kind) in casts.items())
        dump.execute(f'CREATE TABLE "{table.name}" ({quoted(table.columns)})')
        statement = f'COPY (SELECT {values} FROM "{table.name}") TO STDOUT (FORMAT BINARY)'
        with connection.wrap_database_errors, cursor.copy(statement) as copy:
            copy.set_types([kind for _value, kind in casts.values()])
            dump.executemany(f'INSERT INTO "{table.name}" VALUES ({", ".join("?" * len(casts))})', copy.rows())


def _open_draft(path: Path) -> sqlite3.Connection:
    """Open a file that is thrown away if writing it fails, and so needs no journal."""
    draft = sqlite3.connect(path.absolute().as_uri(), uri=True)
    # A row of a document is about 4 kB, and on pages of that size each would leave much of a page empty.
    draft.executescript("PRAGMA page_size = 65536; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    draft.execute("PRAGMA cache_size = -32000")
    return draft
