"""A large installation gives the same results as a small one, also when its parts fail."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import httpx
import pytest

from tests import needs, warcs
from tests.installations import free_port, wait_for

pytestmark = pytest.mark.cluster

QUERIES = [
    "nepremicnine",
    '"republika slovenija" site:evem.gov.si',
    "davek -ddv",
    "brexit OR trump",
    "prostor* lang:sl",
]
COUNTS = (
    "from ingest.archive.models import *\n"
    "print([model.objects.count() for model in (ArchiveFile, Capture, Membership, CaptureCopy, Document, Resource)])"
)


def ask(installation, query):
    return installation.ask(query)[0][0]


def found(installation, query):
    results = installation.json("search", query, "--limit", 100)
    return (
        results["total"],
        results["facets"]["site"],
        results["total"] > 100 or {hit["url"] for hit in results["hits"]},
    )


def test_a_worker_killed_in_mid_file_changes_nothing(new_installation):
    crawl, embedded, cluster = needs.shared_data("slovene"), new_installation(), new_installation("cluster")
    embedded.run("ingest", crawl)
    cluster.env["HRAMBA_LEASE_SECONDS"] = "12"
    assert len(cluster.json("ingest", "--queue", crawl)["jobs"]) == 3
    workers = [cluster.start("worker", "--queue", "bulk", "--jobs", 1) for _ in range(2)]
    largest = "FROM jobs_job WHERE arguments::text LIKE '%gov.warc%'"
    wait_for(
        lambda: ask(cluster, "SELECT count(*) FROM archive_capture WHERE site LIKE '%gov.si'"), 300, "a first batch"
    )
    job = str(ask(cluster, f"SELECT id {largest}"))
    cluster.kill(next(worker for worker in workers if job in worker.log.read_text()))
    assert ask(cluster, f"SELECT state {largest}") == "running"
    cluster.start("scheduler")
    left = (
        "SELECT (SELECT count(*) FROM jobs_job WHERE kind = 'ingest' AND state <> 'done')"
        " + (SELECT count(*) FROM jobs_change WHERE follower = 'index')"
    )
    wait_for(lambda: not ask(cluster, left), 600, "the other worker")
    cluster.stop()
    assert ask(cluster, f"SELECT attempts {largest}") == 2
    assert cluster.python(COUNTS) == embedded.python(COUNTS)
    for query in QUERIES:
        assert (expected := found(embedded, query))[0] and found(cluster, query) == expected, query


class Cable:
    """A TCP relay to a server that other tests share. Cutting it simulates that server's outage."""

    def __init__(self, installation, setting):
        address = urlsplit(installation.env[setting])
        self.server, self.port = (address.hostname, address.port), free_port()
        installation.env[setting] = address._replace(netloc=f"127.0.0.1:{self.port}").geturl()
        self.plug()

    def plug(self):
        self.sockets = [socket.create_server(("127.0.0.1", self.port))]
        threading.Thread(target=self._accept, args=[self.sockets], daemon=True).start()

    def pull(self):
        for open_socket in self.sockets:
            with suppress(OSError):
                open_socket.shutdown(socket.SHUT_RDWR)
            open_socket.close()

    def _accept(self, sockets):
        with suppress(OSError):
            while True:
                ends = [sockets[0].accept()[0], socket.create_connection(self.server)]
                sockets += ends
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


def test_ingest_catches_up_after_the_engine_and_the_broker_were_away(new_installation, tmp_path):
    cluster = new_installation("cluster")
    cluster.env["HRAMBA_LEASE_SECONDS"] = "12"
    engine, broker = Cable(cluster, "HRAMBA_SEARCH_URL"), Cable(cluster, "HRAMBA_BROKER_URL")
    files = [
        warcs.write(tmp_path / f"{at}.warc", warcs.response(f"https://x.si/{at}", "<p>Lipa</p>")) for at in range(3)
    ]
    cluster.run("ingest", files[0])
    cluster.serve()

    def get(path):
        return httpx.get(f"{cluster.local}{path}", timeout=60, follow_redirects=True)

    engine.pull()
    broker.pull()
    assert "cannot be searched yet" in cluster.run("ingest", files[1], status=1).stderr
    cluster.run("ingest", "--queue", files[2])
    assert get("/healthz").json() == {"database": True, "index": False, "broker": False, "disk": True}
    assert get("/web/2020id_/https://x.si/1").text == "<p>Lipa</p>"
    refused = get("/search?q=lipa")
    assert refused.status_code == 503 and "cannot do this just now" in refused.text
    engine.plug()
    broker.plug()
    wait_for(lambda: get("/api/v1/search?q=lipa").json().get("total") == 3, 180, "the index to catch up")
    assert get("/healthz").status_code == 200
    cluster.stop()
    engine.pull()
    broker.pull()
