"""Check a downloaded WACZ package: its files, its signature, whose key made that, and its time stamp."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from perma.evidence.keys import typed_fingerprint
from perma.evidence.verification import PackageCheck, check_package


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--key", metavar="FINGERPRINT", help="also trust this key, such as another archive's")

    def handle(self, *args: Any, **options: Any) -> None:
        trusted = [] if options["key"] is None else [typed_fingerprint(options["key"])]
        if not options["file"].is_file():
            raise Refusal(_("There is no file %(name)s.") % {"name": options["file"]})
        with options["file"].open("rb") as stream:
            check = check_package(stream, trusted)
        if options["json"]:
            self.write_json(check.as_json())
        else:
            self._write_check(check)
        self.exit_if_failed(not check.intact)

    def _write_check(self, check: PackageCheck) -> None:
        self.write_row(check.verdict)
        for fault in check.faults:
            self.write_row(fault)
        for label, value in check.facts:
            self.write_row(f"{label}: {value}")
