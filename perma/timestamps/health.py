"""What `hramba doctor` and the operations page say of time stamps."""

from datetime import UTC, datetime

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.jobs.health import HealthCheck
from perma.timestamps.integrity import damaged_stamp_files
from perma.timestamps.models import AuthorityOutage, Stamp
from perma.timestamps.stamping import DAY, waiting_links


def check_timestamps() -> HealthCheck:
    """Read every stamp's files, and then report on stamping."""
    if damaged := damaged_stamp_files():
        message = _(
            "Missing or damaged files: %(count)d, such as %(path)s. Copy them from a backup. "
            "If none has them, “hramba reconcile --accept-losses” gives their links new and later stamps."
        )
        return HealthCheck(_("Time stamps"), False, message % {"count": len(damaged), "path": damaged[0]})
    return check_stamping()


def check_stamping() -> HealthCheck:
    """Report whether stamps are being made, without asking the authority. A delay is a fault after a day."""
    name = _("Time stamps")
    if not settings.HRAMBA_TIMESTAMP_URL:
        detail = _("Links get none. Name an RFC 3161 authority in HRAMBA_TIMESTAMP_URL.")
        return HealthCheck(name, False, detail, optional=True)
    waiting = _("Links that wait for one: %(count)d.") % {"count": waiting_links().count()}
    if settings.HRAMBA_FETCH == "off":
        detail = _("No time stamps are made while HRAMBA_FETCH is off.")
        return HealthCheck(name, False, f"{detail} {waiting}", optional=True)
    if outage := AuthorityOutage.objects.first():
        delayed = _("Time stamps have been delayed since %(time)s, and are asked for again every minute.")
        detail = f"{delayed % {'time': _shown(outage.since)}} {outage.message} {waiting}"
        return HealthCheck(name, False, detail, optional=timezone.now() - outage.since < DAY)
    last = Stamp.objects.order_by("-time").first()
    if not last or timezone.now() - last.time > 2 * DAY:
        detail = _("No time stamp was made in the last two days. Start the scheduler, or run “hramba timestamp”.")
        return HealthCheck(name, False, f"{detail} {waiting}", optional=True)
    detail = _("The last time stamp is of %(time)s, from %(authority)s.")
    return HealthCheck(name, True, f"{detail % {'time': _shown(last.time), 'authority': last.authority}} {waiting}")


def _shown(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
