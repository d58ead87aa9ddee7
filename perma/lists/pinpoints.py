"""Pinpoints: the part of an address that names a place in a page, not the page."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

from perma.links import text_input
from perma.replay.quotes import MAX_QUOTE_LENGTH
from perma.snapshots.secret_urls import holds_secret

MAX_PINPOINT = 500
ROUTE = re.compile(r"^!|/|^(?!(page|nameddest|t)=)[^=]*=")
"""A fragment by which a site's scripts choose the page. `page=` and `nameddest=` name places in a PDF."""


@dataclass(frozen=True, slots=True)
class PinpointedAddress:
    page: str
    pinpoint: str = ""
    quote: str = ""


def split_address(text: str) -> PinpointedAddress:
    """Split off a pinpoint, and a browser's text fragment as the quotation. A route or a secret stays with the page."""
    page, _mark, fragment = text.strip().removeprefix("<").removesuffix(">").partition("#")
    fragment, _mark, directive = fragment.partition(":~:")
    quotation = _quotation(directive)
    if ROUTE.search(fragment) or len(fragment) > MAX_PINPOINT or holds_secret(f"#{fragment}"):
        return PinpointedAddress(f"{page}#{fragment}", quote=quotation)
    return PinpointedAddress(page, typed_pinpoint(fragment), quotation)


def typed_pinpoint(text: str) -> str:
    """Return a fragment that was typed alone, with its `#`, or with its whole address."""
    fragment = text_input.line(text.partition("#")[2] if "#" in text else text, MAX_PINPOINT)
    return re.sub(r'[\s"<>`]', lambda match: quote(match[0]), fragment)


def _quotation(directive: str) -> str:
    """Read `text=[prefix-,]start[,end][,-suffix]`, as "Copy link to highlight" writes it."""
    value = next((part[5:] for part in directive.split("&") if part.startswith("text=")), "")
    terms = [unquote(term) for term in value.split(",") if not (term.startswith("-") or term.endswith("-"))]
    return text_input.line(" … ".join(terms)[:MAX_QUOTE_LENGTH], 3 * MAX_QUOTE_LENGTH)
