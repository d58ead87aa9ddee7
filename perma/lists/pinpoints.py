"""Pinpoints: the part of an address that names a place in a page, not the page."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from perma.links import text_input
from perma.replay.fragments import DIRECTIVE, is_route, quote_in
from perma.replay.quotes import MAX_QUOTE_LENGTH
from perma.snapshots.secret_urls import holds_secret

MAX_PINPOINT = 500
PARAMETERS = re.compile(r"(?!(page|nameddest|t)=)[^=]*=")
"""A fragment such as `id=7`, by which a site's scripts choose the page. `page=3` names a place in a PDF."""


@dataclass(frozen=True, slots=True)
class PinpointedAddress:
    page: str
    pinpoint: str = ""
    quote: str = ""


def split_address(text: str) -> PinpointedAddress:
    """Split off a pinpoint, and a browser's text fragment as the quotation. A route or a secret stays with the page."""
    page, _mark, whole = text.strip().removeprefix("<").removesuffix(">").partition("#")
    fragment = whole.partition(DIRECTIVE)[0]
    quotation = text_input.cut_line(quote_in(whole), MAX_QUOTE_LENGTH)
    if len(fragment) > MAX_PINPOINT or holds_secret(f"#{fragment}"):
        return PinpointedAddress(f"{page}#{fragment}", quote=quotation)
    if is_route(fragment) or PARAMETERS.match(fragment):
        route, _mark, pinpoint = fragment.partition("#")
        return PinpointedAddress(f"{page}#{route}", _escaped(pinpoint), quotation)
    return PinpointedAddress(page, _escaped(fragment), quotation)


def typed_pinpoint(text: str) -> str:
    """Return a fragment that was typed alone, with its `#`, or with its whole address."""
    return _escaped(text_input.line(text.rpartition("#")[2], MAX_PINPOINT))


def _escaped(fragment: str) -> str:
    """Escape what would end a printed address."""
    return re.sub(r'[\s"<>`]', lambda match: quote(match[0]), fragment)
