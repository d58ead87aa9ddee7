"""`evidence/capture.json`: what the archive states of a link's page, under its signature, and how it is worded."""

from datetime import UTC, datetime
from typing import Annotated

import msgspec
from babel.dates import format_date
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from perma.timestamps.proofs import Proof

STATEMENT = "evidence/capture.json"


class CaptureStatement(msgspec.Struct, frozen=True, kw_only=True):
    """All values are JSON strings, and the first five keep their order: printed certificates `cut` them out."""

    code: str
    captured: Annotated[datetime, msgspec.Meta(tz=True)]
    payload_sha256: str
    record_offset: str
    """Where the page's record begins in the WARC file."""
    rendered_offset: str
    """The same for the page as its scripts left it. This and the next two are empty if they did not change it."""
    rendered_size: str
    rendered_sha256: str
    payload_size: str
    link: str
    url: str
    route: str
    """The fragment by which a single-page site chose the page."""
    requested_url: str
    http_status: str
    truncated: str
    method: str
    """`crawl` if the time and the server are only what a crawler wrote. Otherwise the archive fetched the page."""
    linked: str
    server_address: str
    server_certificate_sha256: str

    @property
    def routed_url(self) -> str:
        return f"{self.url}#{self.route}" if self.route else self.url


def iso_time(time: datetime, timespec: str = "seconds") -> str:
    return time.astimezone(UTC).isoformat(timespec=timespec).replace("+00:00", "Z")


def readable_time(time: datetime) -> str:
    time, language = time.astimezone(UTC), get_language() or "en"
    return f"{format_date(time, 'long', 'en_GB' if language == 'en' else language)}, {time:%H:%M:%S} UTC"


def stamp_text(proof: Proof | None) -> str:
    return proof.sentence if proof else _("None. No time-stamping authority attests when this copy existed.")
