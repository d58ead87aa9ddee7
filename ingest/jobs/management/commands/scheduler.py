"""Start periodic jobs, and send lost ones again."""

from typing import Any

from ingest.commands import HrambaCommand
from ingest.jobs.scheduler import run_scheduler


class Command(HrambaCommand):
    def handle(self, **options: Any) -> None:
        run_scheduler()
