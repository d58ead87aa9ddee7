"""A capture inside a page of the portal: `{% include "replay/frame.html" with frame=… %}`."""

from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import unquote

from django.conf import settings
from django.http import HttpResponseBase

from ingest.archive.models import Capture
from ingest.refusal import Refusal
from perma.replay import wabac
from perma.replay.media import Kind, kind_of, media_type_of
from perma.replay.rendering import has_quote
from portal.middleware import content_security_policy
from portal.permissions import Request
from portal.replay import addresses
from portal.replay.sandbox import ALLOWED
from portal.replay.visits import Visit

Response = TypeVar("Response", bound=HttpResponseBase)


@dataclass(frozen=True, slots=True)
class Frame:
    capture: Capture
    kind: Kind
    source: str = ""
    can_run: bool = False
    """The interactive view can be offered."""
    running: bool = False
    quote_found: bool = False
    problem: str = ""
    """Why there is nothing to show."""

    @property
    def sandbox(self) -> str:
        return "allow-scripts allow-same-origin allow-forms" if self.running else ALLOWED

    @property
    def file_name(self) -> str:
        return unquote(self.capture.url.partition("?")[0].rstrip("/").rpartition("/")[2])


def frame_of(visit: Visit, capture: Capture, *, quote: str = "", interactive: bool = False) -> Frame:
    """Raises what `Holdings.open` raises."""
    payload = visit.holdings.open(capture)
    kind = kind_of(media_type_of(payload))
    can_run = kind is Kind.PAGE and wabac.is_ready()
    if interactive and can_run:
        # The page's scripts can read a pass, so they are given one only where nothing would show without it.
        prefix = visit.prefix(with_pass=not visit.is_public(capture))
        source = settings.HRAMBA_REPLAY_URL + addresses.replay_path(capture, addresses.INTERACTIVE, prefix)
        return Frame(capture, kind, source, can_run, running=True)
    found = (
        bool(quote) and kind is Kind.PAGE and has_quote(visit.holdings.open(visit.holdings.still_form(capture)), quote)
    )
    if visit.code:
        source = addresses.frozen_path(visit.code, quote if found else "")
    else:
        source = addresses.replay_path(capture, addresses.STILL)
    return Frame(capture, kind, source, can_run, quote_found=found)


def frozen_frame(request: Request, code: str, page: Capture, *, quote: str = "", interactive: bool = False) -> Frame:
    """A permanent link's own page stands whatever has become of its capture, so a refusal is shown in the frame."""
    try:
        visit = Visit(request, code)
        return frame_of(visit, visit.holdings.way_from(page, page.time)[-1], quote=quote, interactive=interactive)
    except Refusal as refusal:
        return Frame(page, Kind.FILE, problem=str(refusal))


def framing(response: Response, frame: Frame) -> Response:
    """Keep a running page's scripts from steering their frame to the portal."""
    if frame.running:
        narrower = f"frame-src {settings.HRAMBA_REPLAY_URL}"
        response["Content-Security-Policy"] = f"{content_security_policy()}, {narrower}"
    return response
