"""Bring the database up to date from the ledger, after either was lost or restored."""

from typing import Any

from django.utils.translation import gettext as _

from ingest.commands import HrambaCommand
from ingest.preservation.recovery import recover
from perma.links.reconcile import reconcile
from perma.models import Link


class Command(HrambaCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        counts = {"restored": reconcile(), "links": Link.objects.count()}
        with self.progress("Recovering") as report:
            errors = recover(report).errors
        for error in errors:
            self.warn(f"{error['file']}: {error['message']}")
        if options["json"]:
            self.write_json(counts)
        else:
            self.stdout.write(_("Links: %(links)d. Brought up to date from the ledger: %(restored)d.") % counts)
