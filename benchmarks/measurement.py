"""Runs Hramba as its operator would, and measures the whole tree of its processes."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from benchmarks.setup import scratch_folder
from tests.installations import MANAGE, Installation


@dataclass(frozen=True, slots=True)
class Cost:
    wall: float
    cpu: float
    memory: int
    """The peak of the processes' resident memory, added up, without the files that they map."""

    def less(self, start_up: "Cost") -> "Cost":
        return Cost(self.wall - start_up.wall, self.cpu - start_up.cpu, self.memory)


def new_installation() -> Installation:
    installation = Installation(scratch_folder())
    installation.env["HRAMBA_REQUESTS_PER_MINUTE"] = str(10**9)
    installation.run("migrate")
    return installation


def cost_of(installation: Installation, *arguments: object, cores: int = 0) -> Cost:
    """With `cores`, the command and its children may use only that many."""
    allowed = sorted(os.sched_getaffinity(0))[: cores or None]
    start, peak = time.monotonic(), 0
    process = subprocess.Popen(
        [sys.executable, MANAGE, *map(str, arguments)],
        env=installation.env,
        stdout=subprocess.DEVNULL,
        stderr=(log := (installation.folder / "errors.log").open("w+")),
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    root = psutil.Process(process.pid)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            usages = [member.memory_info() for member in (root, *root.children(recursive=True))]
            peak = max(peak, sum(usage.rss - usage.shared for usage in usages))
        time.sleep(0.1)
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    with log:
        if process.returncode:
            raise SystemExit(Path(log.name).read_text())
    return Cost(time.monotonic() - start, ended[2].ru_utime + ended[2].ru_stime, peak)


@contextmanager
def serving(installation: Installation) -> Iterator[httpx.Client]:
    """The web server alone, so that no background work competes with the requests."""
    installation.env["PYTHONPATH"] = str(MANAGE.parent)
    module = ["-m", "portal.operations.web_server", "127.0.0.1", str(installation.port), "2"]
    installation.launch("web", [sys.executable, *module])
    try:
        with answering(installation.local) as client:
            yield client
    finally:
        installation.stop()


@contextmanager
def answering(address: str) -> Iterator[httpx.Client]:
    with httpx.Client(base_url=address, timeout=120, transport=httpx.HTTPTransport(retries=8)) as client:
        client.get("/")
        yield client


def milliseconds(client: httpx.Client, paths: Iterable[str]) -> list[float]:
    """Of each request, one after the other."""
    taken = []
    for path in paths:
        start = time.perf_counter()
        client.get(path).raise_for_status()
        taken.append(1000 * (time.perf_counter() - start))
    return taken


def p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20)[-1]


def size_of(*paths: Path) -> int:
    return sum(file.stat().st_size for path in paths for file in (path, *path.rglob("*")) if file.is_file())
