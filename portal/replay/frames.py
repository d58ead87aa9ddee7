"""A capture inside a page of the portal: `{% include "replay/frame.html" with frame=… %}`."""

from dataclasses import dataclass, replace
from typing import TypeVar
from urllib.parse import unquote

from django.conf import settings
from django.http import HttpResponseBase

from ingest.archive.models import Capture
from ingest.exceptions import Refusal
from perma.models import Link
from perma.replay import wabac
from perma.replay.fragments import clean_fragment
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
    """Whether the interactive view can be offered."""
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


def frame_of(replay: ReplayRequest, capture: Capture, *, quote: str = "", interactive: bool = False) -> ReplayFrame:
    """Return the frame that shows a capture. Raises what `CaptureResolver.open` raises."""
    payload = replay.resolver.open(capture)
    kind = kind_of(media_type_of(payload))
    can_run = kind is MediaKind.PAGE and wabac.is_ready()
    if interactive and can_run:
        # The page's scripts can read a token, so they are given one only where nothing would show without it.
        prefix = replay.prefix(with_token=not replay.is_public(capture))
        source = settings.HRAMBA_REPLAY_URL + paths.replay_path(capture, paths.INTERACTIVE, prefix)
        return ReplayFrame(capture, kind, source, can_run, running=True)
    found = (
        bool(quote)
        and kind is MediaKind.PAGE
        and has_quote(replay.resolver.open(replay.resolver.rendered_form(capture)), quote)
    )
    if replay.code:
        source = paths.frozen_path(replay.code, quote if found else "")
    else:
        source = paths.replay_path(capture, paths.STILL)
    return ReplayFrame(capture, kind, source, can_run, quote_found=found)


def frozen_frame(
    request: PortalRequest, code: str, page: Capture, *, quote: str = "", fragment: str = "", interactive: bool = False
) -> ReplayFrame:
    """Return a permanent link's frame, opened at `fragment`, or else at the fragment of the link's own address.

    A refusal is shown inside the frame, so that the link's own page still opens.
    """
    try:
        replay = ReplayRequest(request, code)
        capture = replay.resolver.redirect_chain(page, page.time)[-1]
        frame = frame_of(replay, capture, quote=quote, interactive=interactive)
        fragment = clean_fragment(fragment or Link.objects.get(code=code).url.partition("#")[2])
        return replace(frame, source=f"{frame.source}#{fragment}") if fragment and not frame.quote_found else frame
    except Refusal as refusal:
        return ReplayFrame(page, MediaKind.FILE, problem=str(refusal))


def framing(response: Response, frame: ReplayFrame) -> Response:
    """Limit an interactive frame to the replay origin, so that its scripts cannot navigate it to the portal."""
    if frame.running:
        narrower = f"frame-src {settings.HRAMBA_REPLAY_URL}"
        response["Content-Security-Policy"] = f"{content_security_policy()}, {narrower}"
    return response
