"""Show how far each enrichment step is, or have one redone.

The work is queued: a running server does it, or “hramba catchup”.
"""

from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from ingest.pipeline.enrichment import sweeps
from ingest.pipeline.enrichment.progress import step_progress
from ingest.pipeline.enrichment.registry import enrichment_steps


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--redo", choices=list(enrichment_steps()), help="redo this step for all documents")
        parser.add_argument("--retry", action="store_true", help="redo each step where it has failed")

    def handle(self, *args: Any, redo: str | None, retry: bool, **options: Any) -> None:
        if redo:
            sweeps.redo_all(redo)
        if retry:
            sweeps.redo_failed()
        steps = step_progress()
        if options["json"]:
            self.write_json({"steps": [progress.as_json() for progress in steps]})
            return
        self.write_row("step", "version", "done", "failures", "last error")
        for progress in steps:
            step = progress.step
            self.write_row(step.name, step.version, f"{progress.percent}%", progress.failures, progress.last_error)
        if redo or retry:
            self.warn("The work is queued. A running server does it, or “hramba catchup”.")
