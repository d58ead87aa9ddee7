from contextlib import suppress
from pathlib import Path

from tests import warcs
from tests.installations import wait_for


def group_runs(leader):
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _parent, group = stat.read_text().rpartition(")")[2].split()[:3]
            if int(group) == leader and state != "Z":
                return True
    return False


def test_a_worker_that_has_read_pages_stops_without_warnings(installation, tmp_path):
    crawl = tmp_path / "crawl.warc"
    crawl.write_bytes(warcs.response("https://a.si/", "<p>Čebele nabirajo med."))
    installation.run("ingest", crawl, "--queue", "--workers", "2")
    worker = installation.start("worker", "--queue", "bulk")
    children = Path(f"/proc/{worker.pid}/task")
    wait_for(lambda: sum(len(path.read_text().split()) for path in children.glob("*/children")) > 1, what="the pool")
    worker.terminate()
    wait_for(lambda: not group_runs(worker.pid), what="its processes to end")
    assert "leaked" not in worker.log.read_text()
