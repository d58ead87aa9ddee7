"""The base class of `hramba` commands: JSON output, progress and exit statuses."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from ingest.characters import for_terminal
from ingest.exceptions import Refusal, Unavailable
from ingest.progress import Report
from ingest.system_errors import explain_errors

INPUT_FAILED = 1
WRONG_CALL = 2
SECONDS_BETWEEN_PLAIN_LINES = 5


class HrambaCommand(BaseCommand):
    """A command that takes `--json`, and turns a refusal into an exit status. Its module's docstring is its help."""

    requires_system_checks: list[str] = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        self.help = sys.modules[self.__module__].__doc__ or ""
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="write JSON, and nothing else, to standard output")
        return parser

    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color",
    }  # fmt: skip

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            with explain_errors():
                return super().execute(*args, **options)
        except Refusal as refusal:
            status = INPUT_FAILED if isinstance(refusal, Unavailable) else WRONG_CALL
            raise CommandError(str(refusal), returncode=status) from refusal

    def write_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, ensure_ascii=False))

    def warn(self, message: str) -> None:
        """Write to standard error, without the control characters that a quoted URL or file name may hold."""
        self.stderr.write("\n".join(map(for_terminal, message.split("\n"))), style_func=str)

    def write_row(self, *cells: object) -> None:
        """Write one line of tab-separated cells, without control characters."""
        self.stdout.write("\t".join(for_terminal(str(cell)) for cell in cells))

    def exit_if_failed(self, failed: object) -> None:
        """End with status 1 when some input failed and the rest is done."""
        if failed:
            raise SystemExit(INPUT_FAILED)

    @contextmanager
    def progress(self, label: str) -> Iterator[Report]:
        """Show progress on standard error: a bar on a terminal, plain lines elsewhere."""
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            with Progress(console=Console(stderr=True), transient=True) as bar:
                task = bar.add_task(label, total=None)
                yield lambda done, total: bar.update(task, completed=done, total=total or None)
            return
        last_line = time.monotonic()

        def report(done: int, total: int) -> None:
            nonlocal last_line
            if total and time.monotonic() - last_line >= SECONDS_BETWEEN_PLAIN_LINES:
                last_line = time.monotonic()
                self.warn(f"{label}: {100 * done // total}%")

        yield report
