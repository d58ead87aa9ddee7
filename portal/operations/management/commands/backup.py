"""Back up the running archive into a folder, copying only what has changed."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from portal.operations.backups import back_up


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="an empty folder, or this archive's backup")
        parser.add_argument("--verify", action="store_true", help="also read each copy, and replace a damaged one")

    def handle(self, *, folder: Path, verify: bool, json: bool, **options: Any) -> None:
        with self.progress("Backing up") as report:
            result = back_up(folder.expanduser().resolve(), report, verify=verify)
        for error in result.errors:
            self.warn(f"{error['file']}: {error['message']}")
        if result.mended:
            self.warn(f"Damaged copies in the backup that were replaced: {result.mended:,}.")
        if result.in_place:
            self.warn(f"Files ingested in place, which need a backup of their own: {result.in_place:,}.")
        if json:
            self.write_json(asdict(result))
        else:
            counts = f"Files copied: {result.copied:,}, unchanged: {result.unchanged:,}."
            self.stdout.write(f"Backed up to {folder}. {counts}")
        self.exit_if_failed(result.errors)
