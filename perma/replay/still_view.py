"""The still view of a capture: its page, stylesheet or text, decoded and rewritten."""

import re

from django.utils.translation import gettext as _

from ingest.archive.payloads import Payload
from ingest.exceptions import Refusal
from ingest.text.charsets import decode, encoding_of
from ingest.text.html import parse
from perma.replay.css_rewriter import rewrite_css
from perma.replay.html_rewriter import Held, Node, make_still, serialised
from perma.replay.media_types import XHTML
from perma.replay.quotes import MAX_QUOTE_LENGTH, mark_quote
from perma.replay.rewrite_cache import cached
from perma.replay.url_rewriter import Place, UrlRewriter, UrlRole

MAX_REWRITTEN = 20 << 20
MAX_PARTS = 400_000
SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|a|div|span|p)(\s[^<>]*)?/>")


def still_page(payload: Payload, url: str, place: Place, held: Held, quote: str = "") -> str:
    """Return the page, rewritten. `place` is part of a cache's key, so equal ones must give the same paths."""
    body, is_xhtml = _body(payload), _is_xhtml(payload)

    def rewrite(held: Held) -> str:
        tree, source = _parsed(body, is_xhtml)
        make_still(tree, UrlRewriter(url, place, encoding_of(body)), held)
        if quote:
            mark_quote(tree, quote)
        return serialised(tree, source)

    return cached(body, ("page", is_xhtml, url, place, quote[:MAX_QUOTE_LENGTH]), rewrite, held)


def has_quote(payload: Payload, quote: str) -> bool:
    body, is_xhtml = _body(payload), _is_xhtml(payload)
    options = ("quote", is_xhtml, quote[:MAX_QUOTE_LENGTH])
    return cached(body, options, lambda _held: mark_quote(_parsed(body, is_xhtml)[0], quote))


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


def _within_limit(source: str) -> str:
    if source.count("<") + source.lower().count("url(") > MAX_PARTS:
        raise Refusal(_("This capture has too many tags and addresses to show. Download it from its details."))
    return source
