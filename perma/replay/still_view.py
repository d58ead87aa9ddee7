"""The still view of a capture: its page, stylesheet or text, decoded and rewritten."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from django.utils.translation import gettext as _

from ingest.archive.payloads import Payload
from ingest.exceptions import Refusal
from ingest.text.charsets import decode, encoding_of
from ingest.text.html import parse
from perma.replay.css_rewriter import rewrite_css
from perma.replay.html_rewriter import Held, Node, make_still, serialised
from perma.replay.media_types import XHTML
from perma.replay.pinpoints import anchor_at, find_pinpoint
from perma.replay.quotes import mark_quote
from perma.replay.rewrite_cache import cached
from perma.replay.url_rewriter import Place, UrlRewriter, UrlRole

MAX_REWRITTEN = 20 << 20
MAX_PARTS = 400_000
PINPOINT_STYLE = "outline:2px solid #e0b400;outline-offset:2px"
"""Near the end of a page the browser cannot bring the place to the top, so only this tells which it is."""
SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|a|div|span|p)(\s[^<>]*)?/>")


@dataclass(frozen=True, slots=True)
class CitedPassage:
    """Where a page is to open."""

    quote: str = ""
    pinpoint: str = ""


WHOLE_PAGE = CitedPassage()


def still_page(payload: Payload, url: str, place: Place, held: Held, passage: CitedPassage = WHOLE_PAGE) -> str:
    """Return the page, rewritten. `place` is part of a cache's key, so equal ones must give the same paths."""
    body, is_xhtml = _body(payload), _is_xhtml(payload)

    def rewrite(held: Held) -> str:
        tree, source = _parsed(body, is_xhtml)
        make_still(tree, UrlRewriter(url, place, encoding_of(body)), held)
        _mark(tree, passage)
        return serialised(tree, source)

    return cached(body, ("page", is_xhtml, url, place, passage), rewrite, held)


def found_in(payload: Payload, passage: CitedPassage) -> CitedPassage:
    """Return the passage without the quote or the pinpoint that the page lacks."""
    body, is_xhtml = _body(payload), _is_xhtml(payload)
    return cached(body, ("passage", is_xhtml, passage), lambda _held: _mark(_parsed(body, is_xhtml)[0], passage))


def is_showable(html: str) -> bool:
    """Tell whether a page is within the limits of the still view."""
    return len(html.encode(errors="replace")) <= MAX_REWRITTEN and _parts_in(html) <= MAX_PARTS


def still_style(payload: Payload, url: str, place: Place) -> str:
    body = _body(payload)
    return cached(body, ("style", url, place), lambda _held: _rewritten_style(body, url, place))


def still_text(payload: Payload) -> str:
    return decode(_body(payload))


def embedded_urls(payload: Payload, url: str, role: UrlRole, held: Held) -> list[tuple[str, UrlRole]]:
    """Return the URLs that a page or a stylesheet embeds, with their roles."""
    body, urls = _body(payload), list[tuple[str, UrlRole]]()

    def collect(url: str, role: UrlRole) -> str:
        if role is not UrlRole.LINK:
            urls.append((url, role))
        return url

    if role is UrlRole.STYLE:
        _rewritten_style(body, url, collect)
    else:
        make_still(_parsed(body, _is_xhtml(payload))[0], UrlRewriter(url, collect, encoding_of(body)), held)
    return urls


def _mark(tree: Node, passage: CitedPassage) -> CitedPassage:
    element = find_pinpoint(tree, passage.pinpoint)
    if element is not None:
        anchor_at(tree, element, unquote(passage.pinpoint))
        element["style"] = f"{element.getattr('style') or ''};{PINPOINT_STYLE}"
    is_quoted = bool(passage.quote) and mark_quote(tree, passage.quote, element)
    return CitedPassage(passage.quote if is_quoted else "", "" if element is None else passage.pinpoint)


def _rewritten_style(body: bytes, url: str, place: Place) -> str:
    return rewrite_css(_within_limit(decode(body)), UrlRewriter(url, place))


def _is_xhtml(payload: Payload) -> bool:
    return XHTML in payload.headers.get("Content-Type").lower()


def _parsed(body: bytes, is_xhtml: bool) -> tuple[Node, str]:
    source = decode(body)
    if is_xhtml:
        source = SELF_CLOSED.sub(r"<\1\2></\1>", source)  # Read as HTML, <script/> would swallow the page.
    return parse(_within_limit(source)), source


def _body(payload: Payload) -> bytes:
    body = payload.read(MAX_REWRITTEN + 1)
    if len(body) > MAX_REWRITTEN:
        message = _("This capture is larger than %(limit)d MiB, too large to show. Download it from its details.")
        raise Refusal(message % {"limit": MAX_REWRITTEN >> 20})
    return body


def _parts_in(source: str) -> int:
    return source.count("<") + source.lower().count("url(")


def _within_limit(source: str) -> str:
    if _parts_in(source) > MAX_PARTS:
        raise Refusal(_("This capture has too many tags and addresses to show. Download it from its details."))
    return source
