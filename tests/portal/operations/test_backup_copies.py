"""What a backup keeps when the home, or the backup itself, is damaged or has let something go."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from ingest.access.rules import add_rule
from ingest.archive import ledger_files, storage
from ingest.archive.models import ArchiveFile
from ingest.preservation.file_removal import Removal, file_named, remove
from ingest.preservation.purge import finish_purges
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import captures_named, plan_purge
from tests import warcs

SECRET, OTHER = (warcs.response(f"https://x.si/{word}", f"<p>{word}</p>") for word in ("skrivnost", "drugo"))


@pytest.fixture
def hramba(installation, tmp_path):
    """An installation with one file, and a backup of it in `hramba.backup`."""
    installation.backup = tmp_path / "backup"
    installation.run("ingest", warcs.write(tmp_path / "a.warc", SECRET, OTHER))
    installation.run("backup", installation.backup)
    return installation


@pytest.fixture
def back_up(transactional_db, settings, home, tmp_path, capsys):
    """`back_up()` runs the command in this process, and gives its JSON. The backup is `back_up.folder`."""
    (home / "secret-key").write_text(settings.SECRET_KEY)

    def run(*options):
        try:
            call_command("backup", run.folder, "--json", *options)
        except SystemExit as ending:
            assert ending.code == 1
        return json.loads(capsys.readouterr().out)

    run.folder = tmp_path / "backup"
    return run


__test__ = connection.vendor == "sqlite"  # From PostgreSQL a backup needs a second connection, which tests forbid.


def purge(url):
    order_purge(plan_purge(captures_named([url])), "Odredba")
    finish_purges()


def files_with(words, folder):
    return [path.relative_to(folder).parts[0] for path in folder.rglob("*.warc") if words in path.read_bytes()]


@pytest.mark.parametrize(
    "spoil", [lambda text: text.replace(b"main", b"mXin", 1), lambda text: text.partition(b"\n")[0] + b"\n"]
)
def test_a_damaged_or_shorter_ledger_costs_the_backup_no_line(archive, back_up, spoil):
    archive.add("https://x.si/")
    back_up()
    [path] = ledger_files.paths()
    sound, copy = path.read_bytes(), back_up.folder / ledger_files.FOLDER / path.name
    path.write_bytes(spoil(sound))
    add_rule("domain", "x.si", "hide")
    assert "damaged or missing lines" in back_up()["errors"][0]["message"]
    assert copy.read_bytes() == sound + path.read_bytes().splitlines(keepends=True)[-1]
    shutil.copy(copy, path)
    assert back_up()["errors"] == []


def test_verify_replaces_damaged_copies_and_says_when_it_cannot(archive, back_up):
    archive.add("https://x.si/")
    back_up()
    file = ArchiveFile.objects.get()
    copies = [back_up.folder / file.path, next(back_up.folder.glob("archive/ledger/*"))]
    sound = [copy.read_bytes() for copy in copies]
    for copy in copies:
        copy.write_bytes(b"X" + copy.read_bytes()[1:])
    assert back_up("--verify")["mended"] == 2
    assert [sorted(copy.read_bytes().splitlines()) for copy in copies] == [sorted(text.splitlines()) for text in sound]
    assert back_up("--verify")["mended"] == 0
    copies[0].write_bytes(b"X" + sound[0][1:])
    storage.path_of(file).unlink()
    assert "This copy is damaged" in back_up("--verify")["errors"][0]["message"]


def test_a_removed_file_stays_in_the_backup_for_30_days(archive, back_up, tmp_path, monkeypatch):
    archive.ingest(warcs.write(tmp_path / "a.warc", SECRET))
    back_up()
    remove(Removal([file_named("a.warc")]))
    today = timezone.localdate()
    for days, expected in ((0, ["removed"]), (30, ["removed"]), (31, [])):
        monkeypatch.setattr(timezone, "localdate", lambda days=days: today + timedelta(days=days))
        back_up()
        assert files_with(b"skrivnost", back_up.folder) == expected


@pytest.mark.parametrize("purged_from", ["a.warc", "b.warc"])
def test_a_purge_takes_its_records_from_a_file_that_was_removed_first(archive, back_up, tmp_path, purged_from):
    archive.ingest(warcs.write(tmp_path / "a.warc", SECRET, OTHER))
    warcs.write(tmp_path / "b.warc", SECRET)
    back_up()
    remove(Removal([file_named("a.warc")]))
    back_up()
    archive.ingest(tmp_path / purged_from)
    back_up()
    purge("https://x.si/skrivnost")
    back_up()
    assert files_with(b"skrivnost", back_up.folder) == []


def test_a_backup_clears_the_partial_copy_of_one_that_was_killed(archive, back_up):
    archive.add("https://x.si/")
    back_up()
    (partial := back_up.folder / "archive" / "files" / ".0123.part").write_bytes(b"half")
    back_up()
    assert not partial.exists()


def test_a_database_with_a_damaged_index_never_replaces_the_backups(hramba):
    before = (hramba.backup / "hramba.sqlite3").read_bytes()
    with closing(sqlite3.connect(path := hramba.home / "hramba.sqlite3")) as database:
        index = "SELECT rootpage FROM sqlite_master WHERE type = 'index' AND tbl_name = 'archive_document'"
        pages, [size] = database.execute(index).fetchall(), database.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as stream:
        for [page] in pages:
            stream.seek((page - 1) * size)
            spoilt = stream.read(size).replace(b"x.si", b"y.si")
            stream.seek((page - 1) * size)
            stream.write(spoilt)
    assert "database is damaged" in hramba.run("backup", hramba.backup, status=1).stderr
    assert (hramba.backup / "hramba.sqlite3").read_bytes() == before


def test_a_restore_gives_a_shorter_ledger_its_lines_back_and_leaves_a_removed_file_out(hramba):
    hramba.run("remove", "a.warc", "--yes")
    hramba.run("backup", hramba.backup)
    [path] = hramba.home.glob("archive/ledger/*")
    path.write_bytes((sound := path.read_bytes()).partition(b"\n")[0] + b"\n")
    hramba.run("restore", hramba.backup, "--replace")
    assert (path.read_bytes(), files_with(b"skrivnost", hramba.home)) == (sound, [])
    assert [path.name for path in hramba.home.glob("*.sqlite3*") if path.stat().st_mode & 0o077] == []
