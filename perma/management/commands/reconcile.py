"""Bring permanent links back from the ledger, after a database was lost or restored."""

from typing import Any

from django.utils.translation import gettext as _

from ingest.commands import HrambaCommand
from perma.links.reconcile import reconcile
from perma.models import Link


class Command(HrambaCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        counts = {"restored": reconcile(), "links": Link.objects.count()}
        if options["json"]:
            self.write_json(counts)
        else:
            self.stdout.write(_("Links: %(links)d. Brought up to date from the ledger: %(restored)d.") % counts)
