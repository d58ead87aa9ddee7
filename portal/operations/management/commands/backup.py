"""Back up the running archive into a folder, copying only what has changed."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from portal.operations.backups import back_up


class Command(HrambaCommand):
    help = __doc__

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="an empty folder, or this archive's backup")

    def handle(self, *, folder: Path, json: bool, **options: Any) -> None:
        with self.progress("Backing up") as report:
            copied = back_up(folder.expanduser().resolve(), report)
        for error in copied.errors:
            self.warn(f"{error['file']}: {error['message']}")
        if copied.in_place:
            self.warn(f"Files ingested in place, which need a backup of their own: {copied.in_place:,}.")
        if json:
            self.write_json(asdict(copied))
        else:
            self.stdout.write(
                f"Backed up to {folder}. Files copied: {copied.copied:,}, unchanged: {copied.unchanged:,}."
            )
        self.exit_if_failed(copied.errors)
