"""List the values that a template finds in every capture of its pages.

It writes CSV, the newest capture first.
"""

from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from ingest.access import PUBLIC, Policy
from ingest.commands import HrambaCommand
from ingest.csv_writer import csv_lines
from ingest.describe.extraction import saved_templates, tracked_values
from ingest.jobs.outbox import drain, pending
from ingest.pipeline.enrichment.registry import CONSUMER


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("template", help="a saved template's name")
        parser.add_argument("--url", default="", help="only the captures of this address")

    def handle(self, *args: Any, template: str, url: str, **options: Any) -> None:
        name = saved_templates.saved_template(template).name
        if pending(CONSUMER).exists():
            self.warn(_("Reading the pages that were ingested lately…"))
            drain(CONSUMER)
        columns = tracked_values.columns_of(saved_templates.templates_in_force()[name])
        rows = tracked_values.rows_of(tracked_values.tracked_captures(name, Policy.load(PUBLIC), url).iterator())
        if options["json"]:
            self.write_json({"template": name, "columns": list(columns), "rows": [row.as_json() for row in rows]})
            return
        for line in csv_lines(*tracked_values.table_of(columns, rows)):
            self.stdout.write(line, ending="")
