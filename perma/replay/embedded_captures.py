"""The captures that a page embeds, found by the same rewriting and lookups as in replay."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from ingest.access import Policy
from ingest.archive.models import Capture
from ingest.exceptions import Refusal
from perma.replay.exceptions import CaptureNotFound
from perma.replay.media_types import MediaKind, kind_of, media_type_of
from perma.replay.resolver import CaptureResolver
from perma.replay.still_view import embedded_urls
from perma.replay.url_rewriter import UrlRole

MAX_RESOURCES = 2000


@dataclass(frozen=True, slots=True)
class EmbeddedCaptures:
    captures: list[Capture] = field(default_factory=list)
    """The page first; then its styles, pictures, fonts, frames and scripts, with the redirects that lead to them."""
    missing: list[str] = field(default_factory=list)
    """URLs in the page that have no readable capture. Some may be for other screens or browsers."""


def captures_shown(capture: Capture, policy: Policy) -> EmbeddedCaptures:
    resolver, captures, missing = CaptureResolver(policy), {capture.id: capture}, []
    role = UrlRole.FRAME
    first = [(capture.redirect, role)] if capture.redirect else _embedded_urls(resolver, capture, role)
    if (rendered := resolver.rendered_form(capture)) != capture:
        captures[rendered.id] = rendered
        first += _embedded_urls(resolver, rendered, role)
    waiting, seen = deque(first), set[str]()
    while waiting and len(seen) < MAX_RESOURCES:
        url, role = waiting.popleft()
        if url in seen:
            continue
        seen.add(url)
        try:
            chain = resolver.redirect_chain(resolver.find(url, capture.time), capture.time)
        except CaptureNotFound:
            missing.append(url)
            continue
        if chain[-1].status >= 300:
            missing.append(url)
        if chain[-1].id not in captures:
            waiting += _embedded_urls(resolver, chain[-1], role)
        captures.update((step.id, step) for step in chain)
    return EmbeddedCaptures(list(captures.values()), missing)


def _embedded_urls(resolver: CaptureResolver, capture: Capture, role: UrlRole) -> list[tuple[str, UrlRole]]:
    if role in (UrlRole.STYLE, UrlRole.FRAME):
        with suppress(Refusal):
            payload = resolver.open(capture)
            if role is UrlRole.STYLE or kind_of(media_type_of(payload)) is MediaKind.PAGE:
                return embedded_urls(payload, capture.url, role, resolver.held)
    return []
