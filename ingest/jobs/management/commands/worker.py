"""Run background jobs, on any number of machines that share the home."""

from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import stop_pools_on_sigterm
from ingest.jobs.registry import QUEUES
from ingest.jobs.supervisor import hramba, supervise
from ingest.jobs.worker import run_worker

JOBS_AT_ONCE = {"interactive": 4, "bulk": 2}


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=QUEUES, help="take only this queue (default: a process for each)")
        parser.add_argument("--jobs", type=int, metavar="N", help="jobs at once (default: 4 interactive, 2 bulk)")

    def handle(self, *, queue: str | None, jobs: int | None, **options: Any) -> None:
        if jobs is not None and jobs < 1:
            raise Refusal("--jobs must be 1 or more.")
        if queue:
            stop_pools_on_sigterm()
            run_worker(queue, jobs or JOBS_AT_ONCE[queue])
        else:
            supervise([hramba("worker", "--queue", name, "--jobs", str(jobs or JOBS_AT_ONCE[name])) for name in QUEUES])
