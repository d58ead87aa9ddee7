"""A home is private, is never made by the way, and knows its database."""

import tarfile
from pathlib import Path

import psycopg
import pytest

from tests import needs

RELEASE_1 = Path(__file__).parents[1] / "formats" / "1.tar.xz"
BLOCK = ("rule", "block", "domain", "x.si", "--reason", "Sodba")


def unpack_release_1(installation):
    with tarfile.open(RELEASE_1) as home:
        home.extractall(installation.home, filter="data")


def open_to_others(home):
    paths = [home, *home.glob("*.sqlite3*"), home / "archive", home / "archive" / "ledger"]
    return [path.name for path in paths if path.exists() and path.stat().st_mode & 0o077]


@pytest.mark.parametrize("command", [["backup", "elsewhere"], ["verify"]])
def test_backup_and_verify_refuse_a_home_that_does_not_exist(new_installation, command):
    installation = new_installation("empty")
    command = [installation.folder / word if word == "elsewhere" else word for word in command]
    installation.home.rmdir()
    assert "There is no archive" in installation.run(*command, status=2).stderr
    assert list(installation.folder.iterdir()) == []


def test_a_folder_that_already_exists_becomes_a_private_home_and_the_command_says_so(new_installation):
    installation = new_installation("empty")
    installation.home.chmod(0o755)
    assert f"Making a new archive in {installation.home}" in installation.run("user", "ana").stderr
    assert open_to_others(installation.home) == []
    log = "import os; from django.conf import settings; print(os.stat(f'{settings.HRAMBA_HOME}/hramba.sqlite3-wal')[0])"
    assert int(installation.python(log)) & 0o077 == 0
    assert installation.run("rule", "list").stderr.count("archive in") == 0


def test_an_upgrade_says_so_closes_the_home_and_clears_its_partial_copies(new_installation):
    unpack_release_1(installation := new_installation("empty"))
    (partial := installation.home / "archive" / "files" / ".0123.part").write_bytes(b"half")
    for path in (installation.home, installation.home / "archive", installation.home / "hramba.sqlite3"):
        path.chmod(0o755)
    assert "Upgrading" in installation.run("rule", "list").stderr
    assert open_to_others(installation.home) == [] and not partial.exists()


def test_a_release_1_home_without_its_database_is_not_upgraded_from_an_empty_one(new_installation):
    unpack_release_1(installation := new_installation("empty"))
    (installation.home / "hramba.sqlite3").unlink()
    assert "set HRAMBA_DATABASE_URL" in installation.run(*BLOCK, status=1).stderr
    assert not (installation.home / "hramba.sqlite3").exists()


@pytest.mark.cluster
def test_a_home_refuses_every_database_but_its_own(installation, tmp_path):
    installation.run("user", "ana")
    installation.run("backup", backup := tmp_path / "backup")
    installation.use_postgres(needs.service("postgres"))
    own = installation.env["HRAMBA_DATABASE_URL"]
    assert "topostgres" in installation.run(*BLOCK, status=1).stderr
    installation.run("topostgres")

    installation.env["HRAMBA_DATABASE_URL"] = ""
    for command in (BLOCK, ("backup", backup), ("restore", backup, "--replace"), ("doctor",)):
        refused = installation.run(*command, status=None)
        assert refused.returncode and "is on PostgreSQL" in refused.stderr

    installation.env["HRAMBA_DATABASE_URL"] = f"{own}?application_name=spelt-otherwise"
    installation.run(*BLOCK)

    # A home of release 1 has no token, and still has its old SQLite file.
    (installation.home / "postgres-token").unlink()
    assert "does not belong" in installation.run("rule", "list", status=1).stderr
    with psycopg.connect(own) as database:
        database.execute("DROP TABLE hramba_home")
    assert "x.si" in installation.run("rule", "list").stdout and (installation.home / "postgres-token").exists()

    installation.use_postgres(needs.service("postgres"))
    assert "an empty database" in installation.run("rule", "list", status=1).stderr
    assert "out of date" in installation.run("topostgres", status=2).stderr
    installation.run("restore", backup)
    assert "x.si" in installation.run("rule", "list").stdout
    installation.env["HRAMBA_DATABASE_URL"] = own
    assert "does not belong" in installation.run("rule", "list", status=1).stderr
