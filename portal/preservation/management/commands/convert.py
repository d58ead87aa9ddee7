"""Give captures of web pages and office documents a PDF copy."""

from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.preservation.purge_plans import captures_named
from perma.replay.pdf_printer import convert


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        what = "a capture's id, a record's id, a replay address, or a page's address for all its captures"
        parser.add_argument("targets", nargs="+", metavar="TARGET", help=what)

    def handle(self, *args: Any, **options: Any) -> None:
        failed = False
        for capture in captures_named(options["targets"]):
            line = {"capture": capture.id, "url": capture.url, "timestamp": capture.timestamp, "tool": "", "error": ""}
            try:
                line["tool"] = convert(capture).tool
            except Refusal as refusal:
                line["error"], failed = str(refusal), True
            if options["json"]:
                self.write_json(line)
            else:
                self.write_row(f"{capture.timestamp} {capture.url}: {line['error'] or 'PDF by ' + line['tool']}")
        self.exit_if_failed(failed)
