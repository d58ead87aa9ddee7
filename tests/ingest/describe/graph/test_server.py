import os
import signal
from contextlib import suppress
from pathlib import Path

import httpx

from tests import warcs
from tests.installations import free_port, wait_for

ENDLESS = "SELECT (COUNT(*) AS ?n) { " + " ".join(f"VALUES ?v{n} {{ 0 1 2 3 4 5 6 7 8 9 }}" for n in range(14)) + " }"


def titles(installation):
    with suppress(httpx.TransportError):
        query = {"query": "SELECT ?t { ?p dc:title ?t }", "format": "csv"}
        reply = httpx.get(f"{installation.local}/sparql", params=query, timeout=60)
        return reply.text.split()[1:] if reply.status_code == 200 else None
    return None


def test_the_store_follows_ingest_and_outlives_an_overrun_and_a_kill(each_size):
    installation = each_size
    installation.env["HRAMBA_SPARQL_SECONDS"] = "2"
    if installation.is_cluster:
        installation.env["HRAMBA_RDF_URL"] = f"http://127.0.0.1:{(port := free_port())}"
        installation.run("migrate")
        installation.start("rdf", "--bind", port)
    installation.serve()
    crawl = warcs.write(installation.folder / "a.warc.gz", warcs.response("https://a.example/", "<title>Med</title>"))
    installation.run("ingest", crawl)
    wait_for(lambda: titles(installation) == ["Med"], what="the page's graph")

    stopped = httpx.post(f"{installation.local}/sparql", data={"query": ENDLESS}, timeout=60)
    assert (stopped.status_code, "time limit of 2 s" in stopped.text) == (400, True)
    wait_for(lambda: titles(installation) == ["Med"], what="the store after an overrun")
    assert "already owns" in installation.run("rdf", status=2).stderr

    if not installation.is_cluster:
        tasks = Path(f"/proc/{installation.server.pid}/task")
        children = [pid for path in tasks.glob("*/children") for pid in path.read_text().split()]
        [store] = [pid for pid in children if "rdf" in Path(f"/proc/{pid}/comm").read_text()]
        os.kill(int(store), signal.SIGKILL)
        wait_for(lambda: titles(installation) == ["Med"], what="the store after a kill")
