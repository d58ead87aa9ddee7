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
from perma.replay.quotes import mark_quote
from perma.replay.url_rewriter import Place, UrlRewriter

MAX_REWRITTEN = 20 << 20
MAX_PARTS = 400_000
SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|a|div|span|p)(\s[^<>]*)?/>")


def still_page(payload: Payload, url: str, place: Place, held: Held, quote: str = "") -> str:
    tree, source, encoding = _parsed(payload)
    make_still(tree, UrlRewriter(url, place, encoding), held)
    if quote:
        mark_quote(tree, quote)
    return serialised(tree, source)


def has_quote(payload: Payload, quote: str) -> bool:
    return mark_quote(_parsed(payload)[0], quote)


def still_style(payload: Payload, url: str, place: Place) -> str:
    return rewrite_css(_within_limit(still_text(payload)), UrlRewriter(url, place))


def still_text(payload: Payload) -> str:
    return decode(_body(payload))


def _parsed(payload: Payload) -> tuple[Node, str, str]:
    body = _body(payload)
    source = decode(body)
    if XHTML in payload.headers.get("Content-Type").lower():
        source = SELF_CLOSED.sub(r"<\1\2></\1>", source)  # Read as HTML, <script/> would swallow the page.
    return parse(_within_limit(source)), source, encoding_of(body)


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
