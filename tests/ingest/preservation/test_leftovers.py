import os
import socket
import time
from uuid import uuid4

from ingest.archive import storage
from ingest.jobs.runner import enqueue, run_now
from ingest.preservation.file_removal import Removal, file_named, remove
from tests import warcs

PAGE = warcs.response("https://x.si/", "<p>stran</p>")


def upload(home, *records, days_ago=0):
    path = warcs.write(home / "incoming" / uuid4().hex / "a.warc", *records)
    os.utime(path.parent, (time.time() - days_ago * 86_400,) * 2)
    return path


def kill_a_writer(home):
    if not (child := os.fork()):
        try:
            with storage.atomic_write(home / "archive" / "files" / "ab" / "killed.warc"):
                os._exit(0)
        finally:
            os._exit(1)
    os.waitpid(child, 0)


def test_a_killed_writers_partial_copy_goes_and_a_live_ones_stays(db, home):
    kill_a_writer(home)
    with storage.atomic_write(live := home / "incoming" / uuid4().hex / "live.warc") as stream:
        assert len(list(home.rglob("*.part"))) == 2
        run_now("recover")
        assert [path.parent for path in home.rglob("*.part")] == [live.parent]
        stream.write(b"whole")
    assert live.read_bytes() == b"whole" and not list(home.glob("locks/writes/*"))


def test_another_machines_partial_copy_stays_for_a_day_since_its_lock_may_not_be_seen(home, monkeypatch):
    with monkeypatch.context() as machine:
        machine.setattr(socket, "gethostname", lambda: "another")
        kill_a_writer(home)
    storage.clear_partial_copies()
    [draft] = home.rglob("*.part")
    os.utime(draft, (time.time() - 2 * 86_400,) * 2)
    storage.clear_partial_copies()
    assert not draft.exists()


def test_an_upload_goes_after_a_week_unless_a_job_waits_for_it(db, home):
    uploads = [upload(home, PAGE, days_ago=days) for days in (8, 8, 1)]
    enqueue("ingest", paths=[str(uploads[1])], intake={}, uploaded=True)
    run_now("recover")
    assert [path.exists() for path in uploads] == [False, True, True]


def test_removing_a_file_takes_the_upload_that_it_came_from(archive, home):
    wrong, other = upload(home, PAGE), upload(home, warcs.response("https://y.si/", "<p>stran</p>"))
    archive.ingest(wrong)
    remove(Removal([file_named("a.warc")]))
    assert (wrong.exists(), other.exists()) == (False, True)
