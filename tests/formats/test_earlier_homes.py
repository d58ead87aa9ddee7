"""Homes that earlier releases filled open whole in this one."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests import needs
from tests.lived_in import assert_all_is_there, assert_waiting_work_gets_done

PACKED = sorted(Path(__file__).parent.glob("*.tar.xz"))
BUSY = [path for path in PACKED if "busy" in path.name]


def unpack(packed, installation):
    with tarfile.open(packed) as home:
        home.extractall(installation.home, filter="data")
    with closing(sqlite3.connect(installation.home / "hramba.sqlite3", isolation_level=None)) as database:
        database.execute("UPDATE jobs_job SET arguments = replace(arguments, '$HOME', ?)", [str(installation.home)])
    return json.loads((installation.home / "made.json").read_text())


def schema_of(installation):
    with closing(sqlite3.connect(installation.home / "hramba.sqlite3")) as database:
        return set(database.execute("SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_stat%'"))


@pytest.mark.parametrize("packed", PACKED, ids=lambda path: path.name)
def test_an_earlier_home_opens_whole_with_the_tables_of_a_new_one(new_installation, packed):
    installation = new_installation("empty")
    assert_all_is_there(installation, **unpack(packed, installation))
    assert schema_of(installation) == schema_of(new_installation())


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.cluster)])
@pytest.mark.parametrize("packed", BUSY, ids=lambda path: path.name)
def test_the_work_that_an_earlier_release_left_waiting_gets_done(new_installation, packed, database):
    installation = new_installation("empty")
    unpack(packed, installation)
    if database == "postgres":
        installation.use_postgres(needs.service("postgres"))
        installation.run("topostgres")
    assert_waiting_work_gets_done(installation)


def test_the_sidecars_of_format_1_move_into_the_ledger_which_alone_brings_the_archive_back(new_installation):
    installation = new_installation("empty")
    made = unpack(Path(__file__).with_name("1-busy.tar.xz"), installation)
    rules = installation.json("rule", "list")
    assert {path.name for path in (installation.home / "archive").iterdir()} == {"files", "ledger", "snapshots"}
    for path in installation.home.glob("hramba.sqlite3*"):
        path.unlink()
    shutil.rmtree(installation.home / "index")
    installation.run("catchup")
    assert installation.json("rule", "list") == rules
    found = installation.json("search", "lipa OR med OR hrast")["hits"]
    assert sorted(hit["url"].rpartition("/")[2] for hit in found) == ["hrast", "lipa", "med"]
    owner = f"from portal.accounts.api_keys import user_for_key; print(user_for_key({made['key']!r}))"
    assert installation.python(owner) == "knjiznica"


@pytest.mark.parametrize("packed", sorted(set(PACKED) - set(BUSY)), ids=lambda path: path.name)
def test_an_earlier_backup_restores_whole(new_installation, packed):
    backup, restored = new_installation("empty"), new_installation("empty")
    made = unpack(packed, backup)  # A backup is laid out like a home.
    restored.run("restore", backup.home)
    assert_all_is_there(restored, **made)
