import shutil

import pytest

from benchmarks import corpus
from tests import needs, warcs
from tests.lived_in import assert_all_is_there, live_in, rows_of, take_snapshot


def lost_rows(before, installation):
    """A restore ends with the start-up jobs, which may add rows."""
    after = rows_of(installation)
    return {model: lost for model, rows in before.items() if (lost := set(rows) - set(after[model]))}


def test_a_backup_restores_everything_and_the_ledger_brings_back_a_newer_link(
    each_size, new_installation, site, tmp_path
):
    made, backup = live_in(each_size, site), tmp_path / "backup"
    first, before = each_size.json("backup", backup), rows_of(each_size)
    restored = new_installation("cluster" if each_size.is_cluster else "empty")
    restored.run("restore", backup)
    assert lost_rows(before, restored) == {} and not list(restored.home.glob("replaced-*"))
    assert_all_is_there(restored, **made)

    newer = take_snapshot(restored, site.add("/nova", "<p>Nova breza.</p>"))
    assert "--replace" in restored.run("restore", backup, status=2).stderr
    restored.run("restore", backup, "--replace")
    assert restored.python(f"from perma.links.lookup import find_link; print(find_link({newer!r}).state)") == "done"
    assert restored.json("search", "breze")["total"] == 1

    second = each_size.json("backup", backup)
    assert (second["copied"], second["unchanged"]) == (1, first["copied"] - 1)  # The secret key is always written.


def test_a_backup_taken_during_an_ingest_is_consistent(installation, new_installation, tmp_path):
    ingest = installation.start("ingest", corpus.write_pages(tmp_path / "crawl.warc.gz", 1500), "--workers", 1)
    while not any(b'"kind":"file"' in path.read_bytes() for path in tmp_path.glob("backup/archive/ledger/*")):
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
    ((other := new_installation()).home / "secret-key").unlink()
    assert "not a backup of this archive" in other.run("backup", backup, status=2).stderr
    assert "not a finished backup" in installation.run("restore", tmp_path, status=2).stderr


@pytest.mark.cluster
def test_a_sqlite_archive_moves_whole_to_postgres_behind_pgbouncer_and_back(installation, site, tmp_path):
    made, before = live_in(installation, site), rows_of(installation)
    installation.use_postgres(needs.service("pgbouncer"))
    installation.run("topostgres")
    assert rows_of(installation) == before
    assert_all_is_there(installation, **made)
    take_snapshot(installation, site.add("/nova", "<p>Nova breza.</p>"))
    assert "already holds" in installation.run("topostgres", status=2).stderr

    installation.run("backup", backup := tmp_path / "backup")
    before = rows_of(installation)
    del installation.env["HRAMBA_DATABASE_URL"]
    (installation.home / "postgres-token").unlink()
    installation.run("restore", backup, "--replace")
    assert lost_rows(before, installation) == {}
    installation.env["HRAMBA_HOME"] = str(backup)
    assert "is a backup of PostgreSQL" in installation.run("search", "lipa", status=1).stderr


def test_a_database_made_anew_does_not_replace_the_backups(installation, tmp_path):
    backup = tmp_path / "backup"
    installation.run("user", "ana")
    installation.run("backup", backup)
    (installation.home / "hramba.sqlite3").unlink()
    before = (backup / "hramba.sqlite3").read_bytes()
    assert "restore --replace" in installation.run("backup", backup, status=2).stderr
    assert (backup / "hramba.sqlite3").read_bytes() == before
    installation.run("restore", backup, "--replace")
    installation.run("backup", backup)


def test_a_backup_is_private_and_keeps_the_ledger_that_the_home_has_lost(installation, tmp_path):
    (backup := tmp_path / "backup").mkdir(mode=0o755)
    records = (warcs.response(f"https://x.si/{name}") for name in "ab")
    installation.run("ingest", warcs.write(tmp_path / "a.warc", *records))
    installation.run("purge", "https://x.si/a", "--reason", "Odredba", "--yes")
    installation.run("rule", "hide", "domain", "x.si")
    installation.run("backup", backup)
    notes = [next(backup.glob("archive/ledger/*"))]
    shutil.rmtree(installation.home / "archive")
    installation.run("backup", backup, status=1)
    assert [path for path in notes if not path.exists()] == []
    assert backup.stat().st_mode & 0o077 == 0


def test_an_older_backup_brings_back_nothing_of_two_purges_of_one_file(installation, tmp_path):
    records = (warcs.response(f"https://x.si/{name}", f"<p>lipa {name}") for name in "abc")
    installation.run("ingest", warcs.write(tmp_path / "a.warc", *records))
    installation.run("backup", tmp_path / "backup")
    for name in "ab":
        installation.run("purge", f"https://x.si/{name}", "--reason", "Odredba", "--yes")
    installation.run("restore", tmp_path / "backup", "--replace")
    assert [hit["url"] for hit in installation.json("search", "lipa")["hits"]] == ["https://x.si/c"]
    assert [path.read_bytes().count(b"lipa") for path in installation.home.glob("archive/files/*/*")] == [1]


def test_the_replaced_database_is_not_left_with_the_log_of_an_earlier_one(installation, tmp_path):
    installation.run("backup", tmp_path / "backup")
    (stale := installation.home / "replaced-hramba.sqlite3-wal").write_bytes(b"of an earlier restore")
    installation.run("restore", tmp_path / "backup", "--replace")
    assert (installation.home / "replaced-hramba.sqlite3").exists() and not stale.exists()


def test_a_file_that_joined_a_closed_collection_since_the_backup_stays_closed(installation, tmp_path):
    crawl = warcs.write(tmp_path / "a.warc", warcs.response("https://x.si/", "<p>lipa"))
    installation.run("ingest", crawl)
    installation.run("backup", tmp_path / "backup")
    installation.run("ingest", crawl, "--collection", "druga")
    installation.run("rule", "hide", "collection", "druga")
    installation.run("restore", tmp_path / "backup", "--replace")
    assert installation.json("search", "lipa")["total"] == 0
    installation.run("rule", "lift", "1")
    assert installation.json("search", "lipa collection:druga")["total"] == 1
