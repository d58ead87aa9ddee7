"""Start periodic jobs, send lost ones again, and keep the index and drafts current."""

from typing import Any

from ingest.archive.pool import stop_pools_on_sigterm
from ingest.commands import HrambaCommand
from ingest.jobs.scheduling import run_scheduler


class Command(HrambaCommand):
    help = __doc__

    def handle(self, **options: Any) -> None:
        stop_pools_on_sigterm()
        run_scheduler()
