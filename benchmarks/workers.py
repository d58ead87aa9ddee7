"""Two workers against one on the servers, until all is derived: `python -m benchmarks.workers [PAGES]`.

Each worker has a core of its own, which it shares with the servers. Two installations with a worker and half of the
pages each show what the machine allows. The costs of a page, for `docs/sizing.md`, are those of the two workers' run.
They are upper bounds: an archive this small redrafts its subjects as it grows, and most of its word forms are new.
"""

import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil

from benchmarks.measurement import size_of
from benchmarks.servers import on_the_servers, server, split, stopped_store, wait_until_derived
from benchmarks.setup import print_table, shared_data
from benchmarks.targets import Target, print_targets
from tests.installations import Installation

PAGES = 1360
FILES = 8
WARM_UP_PAGES = 20


class Cluster:
    """An installation with its RDF store and a worker on each of the given cores.

    Each worker does one file alone, so that it has imported its libraries, and is then suspended until `finish`.
    """

    def __init__(self, template: Installation, cores: Sequence[int], warm_up: Sequence[Path]) -> None:
        self.installation = on_the_servers(template)
        self.store = psutil.Process(self.installation.start("rdf").pid)
        self.workers: list[psutil.Process] = []
        for core, file in zip(cores, warm_up, strict=False):
            self.workers.append(worker := psutil.Process(self.installation.start("worker").pid))
            worker.cpu_affinity([core])
            self.queue([file])
            self.wait()
            time.sleep(0.3)  # It must have released its locks.
            worker.suspend()

    def queue(self, files: Sequence[Path]) -> None:
        self.installation.run("ingest", "--queue", *files)

    def finish(self) -> None:
        for worker in self.workers:
            worker.resume()
        self.wait()

    def wait(self) -> None:
        wait_until_derived(self.installation)
        if failed := self.installation.ask("SELECT kind, error FROM jobs_job WHERE state = 'failed'"):
            raise SystemExit(f"Jobs failed: {failed}")

    def cpu_seconds(self) -> dict[str, float]:
        parts = {"workers": self.workers, "RDF store": [self.store]}
        parts |= {name: _listening(server(name)) for name in ("postgres", "elasticsearch")}
        return {name: sum(map(_tree_cpu, processes)) for name, processes in parts.items() if processes}

    def stored_bytes(self, template: Installation) -> dict[str, int]:
        """Stop, and measure each store as it is some time after an ingest: vacuumed, merged and compacted."""
        store = stopped_store(self.installation)
        store.flush()
        store.optimize()
        self.installation.ask("VACUUM")
        self.installation.ask("VACUUM FULL jobs_change, graph_graphupdate")
        indexes = f"{self.installation.env['HRAMBA_SEARCH_URL']}*"
        for step in ("_refresh", "_forcemerge?max_num_segments=1", "_flush", "_refresh"):
            httpx.post(f"{indexes}/{step}", timeout=300).raise_for_status()
        segments = httpx.get(f"{indexes}/_stats/store", timeout=60).json()["_all"]["primaries"]["store"]
        size = "SELECT pg_database_size(current_database())"
        return {
            "database": self.installation.ask(size)[0][0] - template.ask(size)[0][0],
            "index": segments["size_in_bytes"],
            "RDF store": size_of(*(self.installation.home / "derived" / "rdf").rglob("*.sst")),
            "archive files": size_of(self.installation.home / "archive"),
        }


def _listening(url: str) -> list[psutil.Process]:
    """Find a server's first process, if it is on this machine and may be seen."""
    port = urlsplit(url).port
    sockets = (found for found in psutil.net_connections("tcp") if found.status == psutil.CONN_LISTEN)
    return [psutil.Process(pid) for pid in {found.pid for found in sockets if found.laddr.port == port} if pid]


def _tree_cpu(root: psutil.Process) -> float:
    """Add up a process, its descendants, and those that have ended."""
    total = 0.0
    for member in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])
    return total


def seconds_of(*clusters: Cluster) -> tuple[float, float]:
    """Let the workers finish, and return the seconds on the clock and those of their CPU."""
    workers = [worker for cluster in clusters for worker in cluster.workers]
    start, cpu = time.monotonic(), sum(map(_tree_cpu, workers))
    with ThreadPoolExecutor() as threads:
        list(threads.map(Cluster.finish, clusters))
    return time.monotonic() - start, sum(map(_tree_cpu, workers)) - cpu


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        raise SystemExit("This benchmark needs two cores.")
    crawl = shared_data("slovene/gov.warc.gz")
    in_each = min(PAGES, int(sys.argv[1]) if sys.argv[1:] else PAGES) // FILES
    files, warm_up, pages = split(crawl, in_each)[:FILES], split(crawl, WARM_UP_PAGES)[-2:], FILES * in_each
    template = on_the_servers()

    alone = Cluster(template, cores[:1], warm_up)
    alone.queue(files)
    runs = {"one worker": seconds_of(alone)}
    alone.installation.discard()

    pair = Cluster(template, cores, warm_up)
    pair.queue(files)
    before = pair.cpu_seconds()
    runs["two workers"] = seconds_of(pair)
    cpu = {name: 1000 * (seconds - before[name]) / pages for name, seconds in pair.cpu_seconds().items()}
    [(documents,)] = pair.installation.ask("SELECT count(*) FROM archive_document")
    sizes = {name: size / documents / 1000 for name, size in pair.stored_bytes(template).items()}
    pair.installation.discard()

    separate = [Cluster(template, [core], warm_up) for core in cores]
    for at, cluster in enumerate(separate):
        cluster.queue(files[at::2])
    runs["two separate installations"] = seconds_of(*separate)

    one, two, apart = (wall for wall, _cpu in runs.values())
    print_table(
        [
            f"{pages:,} real pages in {FILES} files, until all is derived",
            "seconds",
            "against one worker",
            "workers' CPU s",
        ],
        [(name, f"{wall:.1f}", f"{one / wall:.2f} ×", f"{used:.1f}") for name, (wall, used) in runs.items()],
    )
    print_table(
        ["a page, with two workers", "measured"],
        [
            *((f"CPU: {name}", f"{value:.1f} ms") for name, value in (cpu | {"in all": sum(cpu.values())}).items()),
            *((f"stored: {name}", f"{value:.1f} kB") for name, value in sizes.items()),
        ],
    )
    measured = f"{one / two:.2f} ×, which is {apart / two:.0%} of two installations' {one / apart:.2f} ×"
    what = "two workers against one, whole pipeline, on the servers"
    print_targets([Target(what, measured, "at least 85%", apart / two >= 0.85)])


if __name__ == "__main__":
    main()
