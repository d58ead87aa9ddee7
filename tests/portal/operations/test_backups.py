import json
import tarfile
from pathlib import Path

import pytest

from benchmarks import corpus
from tests import needs, warcs
from tests.lived_in import assert_all_is_there, live_in, rows_of, take_snapshot

FORMATS = Path(__file__).resolve().parents[2] / "formats"


def test_a_backup_restores_everything_and_the_ledger_brings_back_a_newer_link(
    each_size, new_installation, site, tmp_path
):
    made, backup = live_in(each_size, site), tmp_path / "backup"
    first, before = each_size.json("backup", backup), rows_of(each_size)
    restored = new_installation("cluster" if each_size.is_cluster else "empty")
    restored.run("restore", backup)
    assert rows_of(restored) == before
    assert_all_is_there(restored, **made)

    newer = take_snapshot(restored, site.add("/nova", "<p>Nova breza.</p>"))
    assert "--replace" in restored.run("restore", backup, status=2).stderr
    restored.run("restore", backup, "--replace")
    assert restored.python(f"from perma.links import find_link; print(find_link({newer!r}).state)") == "done"
    assert restored.json("search", "breze")["total"] == 1

    second = each_size.json("backup", backup)
    assert (second["copied"], second["unchanged"]) == (1, first["copied"] - 1)  # The secret key is always written.


def test_a_backup_taken_during_an_ingest_is_consistent(installation, new_installation, tmp_path):
    ingest = installation.start("ingest", corpus.write_pages(tmp_path / "crawl.warc.gz", 1500), "--workers", 1)
    while not all(any(tmp_path.glob(f"backup/archive/{folder}/*/*")) for folder in ("files", "deposits")):
        assert ingest.poll() is None
        installation.run("backup", tmp_path / "backup")
    installation.kill(ingest)
    restored = new_installation("empty")
    restored.run("restore", tmp_path / "backup")
    assert restored.json("search", "stran")["total"] == 1500


def test_a_backup_keeps_its_good_copy_and_drops_what_was_removed(installation, new_installation, tmp_path):
    backup = tmp_path / "backup"
    files = [
        warcs.write(tmp_path / f"{name}.warc", warcs.response(f"https://x.si/{name}")) for name in ("lost", "wrong")
    ]
    installation.run("ingest", *files)
    installation.run("backup", backup)
    installation.run("remove", "wrong.warc", "--yes")
    next(installation.home.glob("archive/files/*/*lost.warc")).unlink()
    assert "lost.warc: The home lacks it" in installation.run("backup", backup, status=1).stderr
    assert [path.name[17:] for path in backup.glob("archive/files/*/*")] == ["lost.warc"]
    assert "not a backup of this archive" in new_installation("empty").run("backup", backup, status=2).stderr
    assert "not a finished backup" in installation.run("restore", tmp_path, status=2).stderr


@pytest.mark.cluster
def test_a_sqlite_archive_moves_to_postgres_whole(installation, site):
    made, before = live_in(installation, site), rows_of(installation)
    installation.use_postgres(needs.service("postgres"))
    installation.run("topostgres")
    assert rows_of(installation) == before
    assert_all_is_there(installation, **made)
    take_snapshot(installation, site.add("/nova", "<p>Nova breza.</p>"))
    assert "already holds" in installation.run("topostgres", status=2).stderr


@pytest.mark.parametrize("packed", sorted(FORMATS.glob("*.tar.xz")), ids=lambda path: path.name)
def test_the_home_of_each_earlier_format_opens_whole(new_installation, packed):
    installation = new_installation("empty")
    with tarfile.open(packed) as home:
        home.extractall(installation.home, filter="data")
    assert_all_is_there(installation, **json.loads((installation.home / "made.json").read_text()))
