"""Why a capture is not shown, in the words and with the HTTP status that its viewer may be given."""

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from ingest.access import Access, AccessDecision
from ingest.archive.models import Capture, Tombstone
from ingest.exceptions import Refusal


class CaptureNotFound(Refusal):
    """Never captured, or hidden: the viewer cannot tell which."""

    status = 404
    reason = ""

    def __init__(self, url: str, message: str = "") -> None:
        super().__init__(message or _("The archive has no capture of this address."))
        self.url = url


class CaptureWithheld(CaptureNotFound):
    def __init__(self, capture: Capture, decision: AccessDecision) -> None:
        super().__init__(capture.url, _closure(decision))
        self.status = 451 if decision.access is Access.BLOCKED else 403
        self.reason = decision.reason
        self.listed = capture if decision.listed else None


class CapturePurged(CaptureNotFound):
    status = 410

    def __init__(self, tombstone: Tombstone) -> None:
        message = _("This capture was removed from the archive for good on %(day)s.")
        super().__init__(tombstone.url, message % {"day": date_format(tombstone.made_at)})
        self.reason = tombstone.reason


def absence_of(capture: Capture, decision: AccessDecision) -> CaptureNotFound:
    return (
        CaptureNotFound("")
        if decision.access in (Access.HIDDEN, Access.PRIVATE)
        else CaptureWithheld(capture, decision)
    )


def _closure(decision: AccessDecision) -> str:
    if decision.access is Access.EMBARGOED and decision.until:
        return _("This capture is under embargo. It opens on %(day)s.") % {"day": date_format(decision.until)}
    if decision.access is Access.ON_SITE:
        return _("This capture can be read only in the library's reading room.")
    if decision.access is Access.RECORD_ONLY:
        return _("Only the record of this capture is open.")
    return _("The library has closed access to this capture.")
