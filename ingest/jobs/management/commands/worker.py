"""Run jobs and keep the index and drafts current, on any number of machines that share the home."""

import threading
from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import stop_pools_on_sigterm
from ingest.jobs.registry import QUEUES
from ingest.jobs.scheduler import run_scheduler
from ingest.jobs.worker import run_worker


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=QUEUES, help="take only this queue (default: both)")
        parser.add_argument("--jobs", type=int, metavar="N", help="jobs at once (default: 4 interactive, 2 bulk)")
        parser.add_argument("--scheduler", action="store_true", help="be the scheduler too")

    def handle(self, *, queue: str | None, jobs: int | None, scheduler: bool, **options: Any) -> None:
        if jobs is not None and jobs < 1:
            raise Refusal("--jobs must be 1 or more.")
        stop_pools_on_sigterm()
        if scheduler:
            threading.Thread(target=run_scheduler, daemon=True).start()
        run_worker([queue] if queue else QUEUES, jobs)
