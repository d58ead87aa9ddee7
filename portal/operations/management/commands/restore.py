"""Bring a backup back into an empty home, of either size."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from portal.operations.backups import restore


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="what “hramba backup” made")
        parser.add_argument("--replace", action="store_true", help="replace the database that this home has")

    def handle(self, *, folder: Path, replace: bool, json: bool, **options: Any) -> None:
        with self.progress("Restoring") as report:
            result = restore(folder.expanduser().resolve(), report, replace=replace)
        for error in result.errors:
            self.warn(f"{error['file']}: {error['message']}")
        if json:
            self.write_json(asdict(result))
        else:
            self.stdout.write(f"Restored from {folder}. Files copied: {result.copied:,}.")
        self.exit_if_failed(result.errors)
