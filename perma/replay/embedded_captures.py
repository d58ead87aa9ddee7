"""The captures that a page needs, found by the same rewriting and the same choices that replay makes."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from ingest.access import Policy
from ingest.archive.models import Capture
from ingest.exceptions import Refusal
from perma.replay.exceptions import CaptureNotFound
from perma.replay.media_types import MediaKind, kind_of, media_type_of
from perma.replay.resolver import CaptureResolver
from perma.replay.still_view import still_page, still_style
from perma.replay.url_rewriter import UrlRole

MAX_RESOURCES = 2000


@dataclass(frozen=True, slots=True)
class EmbeddedCaptures:
    captures: list[Capture] = field(default_factory=list)
    """The page first; then its styles, pictures, fonts, frames and scripts, with the redirects that lead to them."""
    missing: list[str] = field(default_factory=list)
    """What it names and the viewer cannot have. Some of it may be for other screens or browsers."""


def captures_shown(capture: Capture, policy: Policy) -> EmbeddedCaptures:
    holdings, captures, missing = CaptureResolver(policy), {capture.id: capture}, []
    first = [(capture.redirect, UrlRole.FRAME)] if capture.redirect else _needs(holdings, capture, UrlRole.FRAME)
    if (rendered := holdings.still_form(capture)) != capture:
        captures[rendered.id] = rendered
        first += _needs(holdings, rendered, UrlRole.FRAME)
    waiting, seen = deque(first), set[str]()
    while waiting and len(seen) < MAX_RESOURCES:
        url, use = waiting.popleft()
        if url in seen:
            continue
        seen.add(url)
        try:
            way = holdings.way_from(holdings.find(url, capture.time), capture.time)
        except CaptureNotFound:
            missing.append(url)
            continue
        if way[-1].status >= 300:
            missing.append(url)
        if way[-1].id not in captures:
            waiting += _needs(holdings, way[-1], use)
        captures.update((step.id, step) for step in way)
    return EmbeddedCaptures(list(captures.values()), missing)


def _needs(holdings: CaptureResolver, capture: Capture, use: UrlRole) -> list[tuple[str, UrlRole]]:
    named: list[tuple[str, UrlRole]] = []

    def note(url: str, use: UrlRole) -> str:
        if use is not UrlRole.LINK:
            named.append((url, use))
        return url

    with suppress(Refusal):
        if use is UrlRole.STYLE:
            still_style(holdings.open(capture), capture.url, note)
        elif use is UrlRole.FRAME and kind_of(media_type_of(payload := holdings.open(capture))) is MediaKind.PAGE:
            still_page(payload, capture.url, note, holdings.held)
    return named
