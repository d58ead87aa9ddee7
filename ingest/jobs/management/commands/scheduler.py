"""Start periodic jobs, send lost ones again, and keep the index and drafts current."""

from typing import Any

from ingest.commands import HrambaCommand
from ingest.jobs.process_pool import stop_pools_on_sigterm
from ingest.jobs.scheduler import run_scheduler


class Command(HrambaCommand):
    def handle(self, **options: Any) -> None:
        stop_pools_on_sigterm()
        run_scheduler()
