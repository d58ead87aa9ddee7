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
from perma.replay.fragments import clean_fragment, is_route, pinpoint_in, quote_in, route_in
from perma.replay.media_types import MediaKind, kind_of, media_type_of
from perma.replay.still_view import WHOLE_PAGE, CitedPassage, found_in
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
    takes_pinpoint: bool = False
    """Whether the page around it reads `?at=`."""
    missed: str = ""
    """A pinpoint or route that was asked for, and that the copy lacks."""
    problem: str = ""
    """Why there is nothing to show."""

    @property
    def sandbox(self) -> str:
        return "allow-scripts allow-same-origin allow-forms" if self.running else ALLOWED

    @property
    def missed_text(self) -> str:
        return f"#{unquote(self.missed)}"

    @property
    def file_name(self) -> str:
        return unquote(self.capture.url.partition("?")[0].rstrip("/").rpartition("/")[2])


def frame_of(replay: ReplayRequest, capture: Capture, *, interactive: bool = False) -> ReplayFrame:
    """Return the frame that shows a capture. Raises what `CaptureResolver.open` raises."""
    payload = replay.resolver.open(capture)
    kind = kind_of(media_type_of(payload))
    can_run = kind is MediaKind.PAGE and wabac.is_ready()
    if interactive and can_run:
        # The page's scripts can read a token, so they are given one only where nothing would show without it.
        prefix = replay.prefix(with_token=not replay.is_public(capture))
        source = settings.HRAMBA_REPLAY_URL + paths.replay_path(capture, paths.INTERACTIVE, prefix)
        return ReplayFrame(capture, kind, _with_fragment(source, capture.route), can_run, running=True)
    source = paths.frozen_path(replay.code) if replay.code else paths.replay_path(capture, paths.STILL)
    return ReplayFrame(capture, kind, source, can_run)


def frozen_frame(
    request: PortalRequest, code: str, page: Capture, *, quote: str = "", fragment: str = "", interactive: bool = False
) -> ReplayFrame:
    """Return a permanent link's frame, opened at `fragment`, or else at the fragment of the link's own address.

    A refusal is shown inside the frame, so that the link's own page still opens.
    """
    try:
        replay = ReplayRequest(request, code)
        frame = frame_of(replay, replay.resolver.redirect_chain(page, page.time)[-1], interactive=interactive)
        own, asked = clean_fragment(Link.objects.get(code=code).url.partition("#")[2]), clean_fragment(fragment)
        if frame.kind is MediaKind.PAGE:
            frame = _opened_page(replay, frame, quote, own, asked)
        else:  # The browser's own viewer reads `page=3` of a PDF, and `t=90` of a film.
            frame = replace(frame, source=_with_fragment(frame.source, asked or own))
        return replace(frame, takes_pinpoint=True)
    except Refusal as refusal:
        return ReplayFrame(page, MediaKind.FILE, problem=str(refusal))


def _opened_page(replay: ReplayRequest, frame: ReplayFrame, quote: str, own: str, asked: str) -> ReplayFrame:
    """Open a link's page at its passage. `own` is the fragment of the link's address, and `asked` the reader's."""
    fragment = asked or own
    # A link keeps its own route whatever is asked, or its code would vouch for another page.
    route = frame.capture.route or (route_in(own) if is_route(own) else "")
    pinpoint = "" if route and route == fragment else pinpoint_in(fragment)
    other_route = route_in(asked) if is_route(asked) and route_in(asked) != route else ""
    if frame.running:
        source = _with_fragment(frame.source.partition("#")[0], route or other_route, pinpoint)
        return replace(frame, source=source, missed=other_route if route else "")
    found = passage = CitedPassage(quote or quote_in(fragment), pinpoint)
    if passage != WHOLE_PAGE:
        found = found_in(replay.resolver.open(replay.resolver.rendered_form(frame.capture)), passage)
    return replace(
        frame,
        source=paths.frozen_path(replay.code or "", found.quote, found.pinpoint),
        quote_found=bool(found.quote),
        missed=other_route or (pinpoint if asked not in ("", own) and not found.pinpoint else ""),
    )


def _with_fragment(source: str, *parts: str) -> str:
    return "#".join(filter(None, [source, *parts]))


def framing(response: Response, frame: ReplayFrame) -> Response:
    """Limit an interactive frame to the replay origin, so that its scripts cannot navigate it to the portal."""
    if frame.running:
        narrower = f"frame-src {settings.HRAMBA_REPLAY_URL}"
        response["Content-Security-Policy"] = f"{content_security_policy()}, {narrower}"
    return response
