"""Get the time stamps that are due, without waiting for the scheduler."""

import sys
from typing import Any

from django.utils.translation import gettext as _

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from perma.timestamps.health import check_stamping
from perma.timestamps.models import AuthorityOutage
from perma.timestamps.stamp_entries import is_switched_on
from perma.timestamps.stamping import stamp_due, waiting_links


class Command(HrambaCommand):
    def handle(self, *, json: bool, **options: Any) -> None:
        if not is_switched_on():
            raise Refusal(check_stamping().detail)
        counts = stamp_due(most=sys.maxsize) | {"waiting": waiting_links().count()}
        outage = AuthorityOutage.objects.first()
        if json:
            self.write_json(counts | {"error": outage and outage.message})
        else:
            self.stdout.write(_("New stamps: %(stamps)d. Links stamped: %(links)d. Waiting: %(waiting)d.") % counts)
        if outage:
            self.warn(outage.message)
        self.exit_if_failed(outage)
