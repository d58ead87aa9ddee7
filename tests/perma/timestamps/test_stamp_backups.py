import shutil

from django.db import connection

from ingest.archive import ledger_chain, ledger_files
from perma.links.capture_links import cite_capture
from perma.timestamps.models import FOLDER, Stamp
from perma.timestamps.stamping import stamp_due
from tests.portal.operations.test_backup_copies import back_up  # noqa: F401
from tests.timestamp_authority import authority  # noqa: F401

# ruff: noqa: F811

__test__ = connection.vendor == "sqlite"  # From PostgreSQL a backup needs a second connection, which tests forbid.


def test_the_backup_keeps_a_stamp_that_the_home_damaged_or_lost(back_up, archive, authority, home):
    cite_capture(archive.add("https://example.si/"))
    stamp_due()
    assert back_up()["errors"] == []
    stamp = Stamp.objects.get()
    sound = {path: (home / path).read_bytes() for path in stamp.checksums}
    (home / stamp.token_path).write_bytes(b"spoilt")
    assert back_up()["errors"]
    shutil.rmtree(home / FOLDER)
    assert back_up()["errors"]
    assert {path: (back_up.folder / path).read_bytes() for path in sound} == sound


def test_a_home_that_went_on_from_an_older_ledger_is_mended_from_the_backup(back_up, archive, home):
    archive.add("https://example.si/")
    [path] = ledger_files.paths()
    older = path.read_bytes()
    archive.add("https://example.si/b")
    back_up()
    path.write_bytes(older)
    (home / ledger_files.LAST_WRITTEN).unlink()
    archive.add("https://example.si/c")
    assert back_up()["errors"] and not ledger_chain.check().ok
    shutil.copy(back_up.folder / ledger_files.FOLDER / path.name, path)
    assert ledger_chain.check().ok and back_up()["errors"] == []
