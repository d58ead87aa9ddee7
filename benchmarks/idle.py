"""What `hramba serve` costs before anybody uses it: the CPU time to its first answer, and its memory at rest."""

import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import httpx
import psutil

from benchmarks import corpus
from benchmarks.measurement import new_installation
from benchmarks.setup import print_table, scratch_folder
from benchmarks.targets import Target, print_targets
from tests.installations import Installation, wait_for

PAGES = 200
WEB_PROCESSES = 2
SECONDS_AT_REST = 20
MAX_MEMORY_MB, MAX_CPU_SECONDS = 322, 3.5
BARE_PROJECT = """
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path

settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="bare")
urlpatterns = [path("", lambda request: HttpResponse())]
application = get_wsgi_application()
"""


@dataclass(frozen=True, slots=True)
class Footprint:
    cpu_to_answer: float
    cpu_in_all: float
    megabytes: float
    """Proportional set size: a page that several processes share counts once."""
    processes: int


def cpu_seconds(root: psutil.Process) -> float:
    """Of a tree of processes, with those that have ended."""
    total = 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def footprint_of(installation: Installation, pid: int) -> Footprint:
    root = psutil.Process(pid)

    def answers() -> bool:
        with suppress(httpx.TransportError):
            return client.get("/").status_code == 200
        return False

    try:
        with httpx.Client(base_url=installation.local, timeout=120) as client:
            wait_for(answers, what="the first answer")
        cpu_to_answer = cpu_seconds(root)
        time.sleep(SECONDS_AT_REST)
        tree = [root, *root.children(recursive=True)]
        memory = sum(process.memory_full_info().pss for process in tree)
        return Footprint(cpu_to_answer, cpu_seconds(root), memory / 1e6, len(tree))
    finally:
        installation.stop()


def main() -> None:
    installation = new_installation()
    installation.run("ingest", corpus.write_pages(scratch_folder() / "held.warc.gz", PAGES))
    installation.run("catchup")
    ours = footprint_of(installation, installation.start("serve", "--workers", WEB_PROCESSES).pid)
    (installation.folder / "bare.py").write_text(BARE_PROJECT)
    options = ["--bind", f"127.0.0.1:{installation.port}", "--workers", str(WEB_PROCESSES), "--no-control-socket"]
    gunicorn = [sys.executable, "-m", "gunicorn", "--preload", *options, "bare"]
    bare = footprint_of(installation, installation.launch("bare", gunicorn).pid)
    print_table(
        ["", "CPU s to the first answer", f"and {SECONDS_AT_REST} s later", "MB by then", "processes"],
        [
            (name, f"{cost.cpu_to_answer:.1f}", f"{cost.cpu_in_all:.1f}", f"{cost.megabytes:.0f}", cost.processes)
            for name, cost in {"an empty Django project on gunicorn": bare, "hramba serve": ours}.items()
        ],
    )
    memory = f"{ours.megabytes:.0f} MB, {ours.megabytes / bare.megabytes:.1f} × an empty project"
    cpu = f"{ours.cpu_to_answer:.1f} s, {ours.cpu_to_answer / bare.cpu_to_answer:.1f} × an empty project"
    print_targets(
        [
            Target("idle `hramba serve`: memory", memory, f"{MAX_MEMORY_MB} MB", ours.megabytes <= MAX_MEMORY_MB),
            Target(
                "`hramba serve`: CPU to its first answer",
                cpu,
                f"{MAX_CPU_SECONDS} s",
                ours.cpu_to_answer <= MAX_CPU_SECONDS,
            ),
        ]
    )


if __name__ == "__main__":
    main()
