"""List the values that a template finds in every capture of its pages."""

from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from ingest.archive.access import PUBLIC, Policy
from ingest.commands import HrambaCommand
from ingest.extraction import library, tracking
from ingest.jobs.outbox import drain, pending
from ingest.spreadsheets import csv_lines


class Command(HrambaCommand):
    help = "List, as CSV, the values that a saved template finds in every capture of its pages, the newest first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("template", help="a saved template's name")
        parser.add_argument("--url", default="", help="only the captures of this address")

    def handle(self, *args: Any, template: str, url: str, **options: Any) -> None:
        name = library.saved_template(template).name
        if pending("templates").exists():
            self.warn(_("Reading the pages that were ingested lately…"))
            drain("templates")
        columns = tracking.columns_of(library.templates_in_force()[name])
        rows = tracking.rows_of(tracking.captured(name, Policy.load(PUBLIC), url).iterator())
        if options["json"]:
            self.write_json({"template": name, "columns": list(columns), "rows": [row.as_json() for row in rows]})
            return
        for line in csv_lines(*tracking.table_of(columns, rows)):
            self.stdout.write(line, ending="")
