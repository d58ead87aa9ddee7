"""Kills, a full disk, a read-only home and two ingests at once."""

import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from benchmarks import corpus
from tests import needs, warcs
from tests.kills import KINDS, Trial

COUNTS = (
    "from ingest.archive.models import *; print(*(model.objects.count() for model in (ArchiveFile, Capture, Document)))"
)


@pytest.mark.parametrize("kind", KINDS)
def test_after_a_kill_and_a_restart_the_archive_equals_an_undisturbed_one(installation, kind):
    trial = Trial(kind, installation)
    assert any(trial.undisturbed[name] for name in ("captures", "links", "model")) and not trial.undisturbed["failed"]
    assert trial.kill_once(random.Random(kind)) == trial.undisturbed
    trial.site.stop()


def test_two_ingests_at_once_both_finish_and_nothing_doubles(each_size, tmp_path):
    files = [corpus.write_pages(tmp_path / f"{count}.warc.gz", count) for count in (450, 500)]
    ingests = [each_size.start("ingest", *order, "--workers", 1) for order in (files, files[::-1])]
    assert [ingest.wait(600) for ingest in ingests] == [0, 0]
    assert each_size.python(COUNTS) == "2 500 500" and each_size.json("search", "stran")["total"] == 500


@pytest.fixture
def remount(installation):
    """Put the home on a small disk of its own, and return a function that changes the disk's options."""
    mount, kept = needs.program("mount"), installation.folder / "kept"
    shutil.copytree(installation.home, kept)
    if os.geteuid() or subprocess.run([mount, "-t", "tmpfs", "-o", "size=50m", "small", installation.home]).returncode:
        pytest.skip("needs the right to mount a small disk")
    shutil.copytree(kept, installation.home, dirs_exist_ok=True)
    yield lambda options: subprocess.run([mount, "-o", f"remount,{options}", installation.home], check=True)
    subprocess.run(["umount", "--lazy", installation.home], check=True)


def test_a_full_disk_stops_an_ingest_with_a_message_and_it_goes_on_later(installation, remount, tmp_path):
    crawl = corpus.write_pages(tmp_path / "crawl.warc.gz", 600)
    used = shutil.disk_usage(installation.home).used
    # Room for less than the file; for the file but not the rows; for the rows but not the index.
    for room in (500_000, 3_000_000, 12_000_000):
        remount(f"size={used + room}")
        assert "full" in installation.run("ingest", crawl, status=1).stderr
    remount("size=200m")
    installation.run("ingest", crawl)
    assert installation.python(COUNTS) == "1 600 600" and installation.json("search", "stran")["total"] == 600


def test_a_read_only_home_gets_a_message(installation, remount, tmp_path):
    crawl = warcs.write(tmp_path / "crawl.warc", warcs.response("https://x.si/", "<p>stran</p>"))
    remount("ro")
    assert "cannot be written to" in installation.run("ingest", crawl, status=1).stderr
    assert "FAULT" in installation.run("doctor", status=1).stdout
    remount("rw")
    assert installation.json("ingest", crawl)["captures"] == 1


def test_a_home_of_a_newer_format_is_refused_unchanged(installation):
    (installation.home / "format-version").write_text("999\n")
    before = (installation.home / "hramba.sqlite3").read_bytes()
    for command in (["search", "x"], ["migrate"]):
        assert "Install a newer Hramba" in installation.run(*command, status=1).stderr
    assert (installation.home / "hramba.sqlite3").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "value", "status", "cause"),
    [
        ("HRAMBA_PORT", "osem", 2, "HRAMBA_PORT must be a whole number"),
        ("HRAMBA_DATABASE_URL", "mysql://x", 2, "must begin with postgres://"),
        ("HRAMBA_DATABASE_URL", "postgres:///none?host=/no/such/folder", 1, "The database does not answer"),
    ],
)
def test_a_wrong_setting_is_named(installation, name, value, status, cause):
    installation.env[name] = value
    assert cause in installation.run("search", "x", status=status).stderr


def test_doctor_finds_a_damaged_and_a_lost_database(installation, tmp_path):
    installation.run("ingest", warcs.write(tmp_path / "crawl.warc", warcs.response("https://x.si/")))
    with closing(sqlite3.connect(path := installation.home / "hramba.sqlite3")) as database:
        [(page,)] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'auth_user'")
        [(size,)] = database.execute("PRAGMA page_size")
    with path.open("r+b") as stream:
        stream.seek((page - 1) * size)
        stream.write(b"\xff" * size)
    assert "The database is damaged" in installation.run("doctor", status=1).stdout
    path.unlink()
    assert "The database lacks 1 of" in installation.run("doctor", status=1).stdout
    installation.run("catchup")
    assert "All 1 are there" in installation.run("doctor", status=None).stdout
