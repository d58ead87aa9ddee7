"""The details of one capture, as far as one viewer may know them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ingest.access import Policy
from ingest.archive.models import Capture, Collection
from ingest.exceptions import Refusal
from ingest.preservation.fixity import Fixity, fixity_of
from ingest.preservation.pdf_copies import PdfCopy, copy_of
from ingest.warc.secret_headers import SECRET_OPTION, without_secrets
from perma.replay.embedded_captures import EmbeddedCaptures, captures_shown
from perma.replay.resolver import CaptureResolver


@dataclass(frozen=True, slots=True)
class CaptureInfo:
    capture: Capture
    collections: Sequence[Collection]
    original: Capture | None
    fixity: Fixity
    problem: str = ""
    """Why the WARC record cannot be read. When it is set, the fields below are empty."""
    headers: Sequence[tuple[str, str]] = ()
    record_headers: Sequence[tuple[str, str]] = ()
    shown: EmbeddedCaptures | None = None
    pdf_copy: PdfCopy | None = None

    @property
    def crawl(self) -> dict[str, str]:
        """How the file describes its crawl, less the fields that may hold a cookie or a password."""
        fields = without_secrets(self.capture.volume.crawl.items())
        return {name: value for name, value in fields if not SECRET_OPTION.search(str(value))}


def details_of(capture: Capture, policy: Policy) -> CaptureInfo:
    collections = list(policy.collections().filter(captures=capture))
    original = policy.captures().filter(id=capture.original_id).first() if capture.original_id else None
    known = (capture, collections, original, fixity_of(capture))
    try:
        payload = CaptureResolver(policy).open(capture)
    except Refusal as refusal:
        return CaptureInfo(*known, problem=str(refusal))
    # A revisit's own headers name its original, which may be closed.
    hidden = () if original else ("warc-refers-to",)
    return CaptureInfo(
        *known,
        headers=payload.headers,
        record_headers=[line for line in payload.record_headers if not line[0].lower().startswith(hidden)],
        shown=captures_shown(capture, policy),
        pdf_copy=copy_of(capture),
    )
