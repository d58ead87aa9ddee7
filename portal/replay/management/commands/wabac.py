"""Install wabac.js, which the interactive view needs."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from perma.replay import wabac


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("package", nargs="?", type=Path, help=f"the file that “npm pack {wabac.PACKAGE}” saved")

    def handle(self, *args: Any, **options: Any) -> None:
        path = wabac.install(options["package"])
        if options["json"]:
            self.write_json({"version": wabac.VERSION, "path": str(path)})
        else:
            self.stdout.write(f"wabac.js {wabac.VERSION}: {path}")
