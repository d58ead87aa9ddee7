"""The captures that a page needs, found by the same rewriting and the same choices that replay makes."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from ingest.archive.access import Policy
from ingest.archive.models import Capture
from ingest.refusal import Refusal
from perma.replay.absences import Absent
from perma.replay.holdings import Holdings
from perma.replay.media import Kind, kind_of, media_type_of
from perma.replay.references import Use
from perma.replay.rendering import still_page, still_style

MAX_RESOURCES = 2000


@dataclass(frozen=True, slots=True)
class Shown:
    captures: list[Capture] = field(default_factory=list)
    """The page first; then its styles, pictures, fonts, frames and scripts, with the redirects that lead to them."""
    missing: list[str] = field(default_factory=list)
    """What it names and the viewer cannot have. Some of it may be for other screens or browsers."""


def captures_shown(capture: Capture, policy: Policy) -> Shown:
    holdings, captures, missing = Holdings(policy), {capture.id: capture}, []
    first = [(capture.redirect, Use.FRAME)] if capture.redirect else _needs(holdings, capture, Use.FRAME)
    if (rendered := holdings.still_form(capture)) != capture:
        captures[rendered.id] = rendered
        first += _needs(holdings, rendered, Use.FRAME)
    waiting, seen = deque(first), set[str]()
    while waiting and len(seen) < MAX_RESOURCES:
        url, use = waiting.popleft()
        if url in seen:
            continue
        seen.add(url)
        try:
            way = holdings.way_from(holdings.find(url, capture.time), capture.time)
        except Absent:
            missing.append(url)
            continue
        if way[-1].status >= 300:
            missing.append(url)
        if way[-1].id not in captures:
            waiting += _needs(holdings, way[-1], use)
        captures.update((step.id, step) for step in way)
    return Shown(list(captures.values()), missing)


def _needs(holdings: Holdings, capture: Capture, use: Use) -> list[tuple[str, Use]]:
    named: list[tuple[str, Use]] = []

    def note(url: str, use: Use) -> str:
        if use is not Use.LINK:
            named.append((url, use))
        return url

    with suppress(Refusal):
        if use is Use.STYLE:
            still_style(holdings.open(capture), capture.url, note)
        elif use is Use.FRAME and kind_of(media_type_of(payload := holdings.open(capture))) is Kind.PAGE:
            still_page(payload, capture.url, note, holdings.held)
    return named
