"""Export the public records as CSV, MARC 21, UNIMARC, N-Triples or Dublin Core."""

import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ingest.access import PUBLIC, Policy
from ingest.archive.storage import atomic_write
from ingest.commands import HrambaCommand
from ingest.describe.formats.registry import EXPORTED, FORMATS
from ingest.exceptions import Refusal
from ingest.jobs.scheduler import warn_of_waiting_work
from portal.catalogue.export_records import STATES, all_export_records, chosen_resources


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", type=str.lower, choices=EXPORTED, default="csv")
        parser.add_argument("--state", type=str.lower, choices=STATES, default="all")
        parser.add_argument("--collection", default="", metavar="NAME")
        parser.add_argument("--kind", type=str.lower, choices=["page", "site"], default="")
        parser.add_argument("--output", type=Path, metavar="FILE", help="in place of standard output")

    def handle(self, *, state: str, collection: str, kind: str, output: Path | None, **options: Any) -> None:
        warn_of_waiting_work(self.warn)
        policy = Policy.load(PUBLIC)
        records = all_export_records(chosen_resources(policy, state, collection, kind), policy)
        parts = FORMATS["json" if options["json"] else options["format"]].write(records)
        if output is None:
            sys.stdout.buffer.writelines(parts)
            return
        try:
            with atomic_write(output) as file:
                file.writelines(parts)
        except OSError as error:
            raise Refusal(f"{output} cannot be written: {error.strerror}.") from None
