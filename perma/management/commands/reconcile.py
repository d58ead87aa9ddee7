"""Bring the database up to date from the ledger, after either was lost or restored."""

from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from ingest.archive.ledger_chain import accept_breaks
from ingest.commands import HrambaCommand
from ingest.preservation.recovery import recover
from perma.links.reconcile import reconcile
from perma.models import Link
from perma.timestamps.integrity import give_up_damaged_stamps


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--accept-losses",
            action="store_true",
            help="record the breaks in the ledger's chain, and give up the lost time stamps, that no backup can mend",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        counts = {"restored": reconcile(), "links": Link.objects.count()}
        with self.progress("Recovering") as report:
            errors = recover(report).errors
        for error in errors:
            self.warn(f"{error['file']}: {error['message']}")
        if options["accept_losses"]:
            counts |= {"breaks": accept_breaks(), "stamps": give_up_damaged_stamps()}
        if options["json"]:
            self.write_json(counts)
        else:
            self.stdout.write(_("Links: %(links)d. Brought up to date from the ledger: %(restored)d.") % counts)
            if options["accept_losses"]:
                self.stdout.write(_("Breaks accepted: %(breaks)d. Time stamps given up: %(stamps)d.") % counts)
