"""Copies of PostgreSQL, value by value. test_backups.py drives the commands."""

import sqlite3
import tarfile
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
from django.contrib.auth.models import User
from django.db import connection

from ingest.archive.models import Rule
from ingest.exceptions import Refusal
from ingest.jobs.models import Job
from portal.database_identity import DUMP_ID, SQLITE_NAME
from portal.operations import database_copy, postgres_dump
from portal.operations.database_copy import export_database, import_database

__test__ = connection.vendor == "postgresql"
pytestmark = pytest.mark.django_db(transaction=True)

AWKWARD = 'tab\t, line\n, \\N, \\., "č" and 𝄞'
WHOLE_SECOND = datetime(2020, 3, 29, 1, 30, tzinfo=UTC)
SCHEMA = """
    SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema()
    UNION ALL SELECT conname || pg_get_constraintdef(oid) || convalidated FROM pg_constraint
    UNION ALL SELECT tgname || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal
"""


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    database_copy._migrate(path := tmp_path_factory.mktemp("template") / SQLITE_NAME)
    return path


@pytest.fixture
def dump(template, tmp_path):
    def write():
        postgres_dump.write_dump(path := tmp_path / "dump", database_copy.copied_tables(), template)
        return path

    return write


@pytest.fixture(autouse=True)
def _unpaired():
    yield
    connection.cursor().execute("DROP TABLE IF EXISTS hramba_home")


def query(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return sorted(cursor.fetchall())


def test_every_value_key_and_index_comes_back_and_new_rows_get_new_ids(tmp_path):
    owner = User.objects.create(username="ana", date_joined=WHOLE_SECOND, is_staff=True)
    Job.objects.create(kind="x", owner=owner, note=AWKWARD, arguments={AWKWARD: [1.5, None]}, total=2**62)
    Rule.objects.create(until=date(2031, 2, 3))
    models = (User, Job, Rule)
    before, schema = [list(model.objects.values()) for model in models], query(SCHEMA)
    export_database(tmp_path / "copy")
    User.objects.create(username="later")
    import_database(tmp_path / "copy")
    assert [list(model.objects.values()) for model in models] == before
    assert query(SCHEMA) == schema
    assert User.objects.create(username="next").id > owner.id


def test_an_unpacked_dump_has_all_indexes_and_the_values_that_django_would_look_for(dump, template, tmp_path):
    job = Job.objects.create(kind="x", due_at=WHOLE_SECOND, created_at=WHOLE_SECOND.replace(microsecond=120))
    postgres_dump.unpack_dump(dump(), tmp_path / "whole")
    with closing(sqlite3.connect(tmp_path / "whole")) as whole, closing(sqlite3.connect(template)) as empty:
        stored = whole.execute("SELECT id, due_at, created_at, result FROM jobs_job").fetchall()
        assert stored == [(job.id.hex, "2020-03-29 01:30:00", "2020-03-29 01:30:00.000120", None)]
        schema = "SELECT name, sql FROM sqlite_master"
        assert set(whole.execute(schema)) == set(empty.execute(schema))


def test_a_dump_shows_one_moment_while_others_write(dump, monkeypatch):
    dump_table = postgres_dump._dump_table

    def dump_and_write(table, target):
        dump_table(table, target)
        other.execute("UPDATE auth_user SET first_name = 'later'")

    User.objects.create(username="ana", first_name="then")
    monkeypatch.setattr(postgres_dump, "_dump_table", dump_and_write)
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as other:
        path = dump()
    with closing(sqlite3.connect(path)) as rows:
        assert rows.execute("SELECT first_name FROM auth_user").fetchall() == [("then",)]


def test_a_running_job_comes_back_without_its_lease(dump):
    Job.objects.create(kind="x", state=Job.State.RUNNING, lease=uuid4(), attempts=3)
    import_database(dump())
    assert list(Job.objects.values_list("state", "lease", "attempts")) == [("waiting", None, 2)]


@pytest.mark.parametrize("damage", ["SET owner_id = 77", "SET due_at = 'yesterweek'", "SET note = char(0)"])
def test_a_row_that_postgres_refuses_leaves_the_database_as_it_was(dump, damage):
    Job.objects.create(kind="x")
    path, schema = dump(), query(SCHEMA)
    with closing(sqlite3.connect(path, isolation_level=None)) as rows:
        rows.execute(f"UPDATE jobs_job {damage}")
    User.objects.create(username="later")
    with pytest.raises(Refusal, match="was not changed"):
        import_database(path)
    assert User.objects.exists() and query(SCHEMA) == schema


def test_a_dump_with_an_earlier_releases_tables_is_migrated(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "formats" / "1.tar.xz") as home:
        home.extractall(tmp_path, filter="data")
    with closing(sqlite3.connect(tmp_path / "dump", isolation_level=None)) as rows:
        rows.execute(f"PRAGMA application_id = {DUMP_ID}")
        rows.execute("CREATE TABLE hramba_template AS SELECT ? AS database", [(tmp_path / SQLITE_NAME).read_bytes()])
        rows.execute("ATTACH ? AS old", [str(tmp_path / SQLITE_NAME)])
        tables = "SELECT name FROM old.sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for (name,) in rows.execute(tables).fetchall():
            rows.execute(f"CREATE TABLE main.{name} AS SELECT * FROM old.{name}")
        rows.execute("UPDATE main.auth_user SET first_name = 'dumped'")
        captures = sorted(rows.execute("SELECT id FROM archive_capture"))
    import_database(tmp_path / "dump")
    assert query("SELECT id FROM archive_capture") == captures != []
    assert set(User.objects.values_list("first_name", flat=True)) == {"dumped"}
