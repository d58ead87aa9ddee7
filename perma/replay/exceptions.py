"""The reasons that a capture is not shown, each with the message and HTTP status that the viewer gets."""

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from ingest.access import Access, AccessDecision
from ingest.archive.models import Capture, Tombstone
from ingest.exceptions import Refusal


class CaptureNotFound(Refusal):
    """A capture that does not exist or is hidden: the viewer cannot tell which."""

    status = 404
    reason = ""

    def __init__(self, url: str, message: str = "") -> None:
        super().__init__(message or _("The archive has no capture of this address."))
        self.url = url


class CaptureWithheld(CaptureNotFound):
    """A capture that the viewer may know of, but not read."""

    def __init__(self, capture: Capture, decision: AccessDecision) -> None:
        super().__init__(capture.url, _restriction_message(decision))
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
    """Return the exception for a closed capture. A hidden or private one looks as if it did not exist."""
    return (
        CaptureNotFound("")
        if decision.access in (Access.HIDDEN, Access.PRIVATE)
        else CaptureWithheld(capture, decision)
    )


def _restriction_message(decision: AccessDecision) -> str:
    if decision.access is Access.EMBARGOED and decision.until:
        return _("This capture is under embargo. It opens on %(day)s.") % {"day": date_format(decision.until)}
    if decision.access is Access.ON_SITE:
        return _("This capture can be read only in the library's reading room.")
    if decision.access is Access.RECORD_ONLY:
        return _("Only the record of this capture is open.")
    return _("The library has closed access to this capture.")
