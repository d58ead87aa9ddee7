"""A capture inside a page of the portal: `{% include "replay/frame.html" with frame=… %}`."""

from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import unquote

from django.conf import settings
from django.http import HttpResponseBase

from ingest.archive.models import Capture
from ingest.exceptions import Refusal
from perma.replay import wabac
from perma.replay.media_types import MediaKind, kind_of, media_type_of
from perma.replay.still_view import has_quote
from portal.common.permissions import PortalRequest
from portal.middleware.access import content_security_policy
from portal.replay import paths
from portal.replay.replay_request import ReplayRequest
from portal.replay.sandbox import ALLOWED

Response = TypeVar("Response", bound=HttpResponseBase)


@dataclass(frozen=True, slots=True)
class ReplayFrame:
    capture: Capture
    kind: MediaKind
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


def frame_of(visit: ReplayRequest, capture: Capture, *, quote: str = "", interactive: bool = False) -> ReplayFrame:
    """Raises what `Holdings.open` raises."""
    payload = visit.holdings.open(capture)
    kind = kind_of(media_type_of(payload))
    can_run = kind is MediaKind.PAGE and wabac.is_ready()
    if interactive and can_run:
        # The page's scripts can read a pass, so they are given one only where nothing would show without it.
        prefix = visit.prefix(with_pass=not visit.is_public(capture))
        source = settings.HRAMBA_REPLAY_URL + paths.replay_path(capture, paths.INTERACTIVE, prefix)
        return ReplayFrame(capture, kind, source, can_run, running=True)
    found = (
        bool(quote)
        and kind is MediaKind.PAGE
        and has_quote(visit.holdings.open(visit.holdings.still_form(capture)), quote)
    )
    if visit.code:
        source = paths.frozen_path(visit.code, quote if found else "")
    else:
        source = paths.replay_path(capture, paths.STILL)
    return ReplayFrame(capture, kind, source, can_run, quote_found=found)


def frozen_frame(
    request: PortalRequest, code: str, page: Capture, *, quote: str = "", interactive: bool = False
) -> ReplayFrame:
    """A permanent link's own page stands whatever has become of its capture, so a refusal is shown in the frame."""
    try:
        visit = ReplayRequest(request, code)
        return frame_of(visit, visit.holdings.way_from(page, page.time)[-1], quote=quote, interactive=interactive)
    except Refusal as refusal:
        return ReplayFrame(page, MediaKind.FILE, problem=str(refusal))


def framing(response: Response, frame: ReplayFrame) -> Response:
    """Keep a running page's scripts from steering their frame to the portal."""
    if frame.running:
        narrower = f"frame-src {settings.HRAMBA_REPLAY_URL}"
        response["Content-Security-Policy"] = f"{content_security_policy()}, {narrower}"
    return response
