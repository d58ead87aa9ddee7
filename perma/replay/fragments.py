"""The fragment of an address: a single-page site's route, a pinpoint within the page, or a quoted text."""

from urllib.parse import unquote

from ingest.warc.urls import ascii_url

MAX_FRAGMENT_LENGTH = 2000
DIRECTIVE = ":~:"
"""Begins what a fragment tells the browser rather than the page, as in `#:~:text=words`."""


def clean_fragment(text: str) -> str:
    """Return a fragment as a person typed it, in ASCII and without its `#`."""
    return ascii_url(text.strip().removeprefix("#")[:MAX_FRAGMENT_LENGTH])


def is_route(fragment: str) -> bool:
    """Tell whether a fragment has the form of a route, as `/clanek/7` and `!clanek` do. Others may be routes too."""
    return fragment.startswith(("/", "!", "?")) and bool(fragment.strip("/!?"))


def route_in(fragment: str) -> str:
    """Return the part of a fragment that can choose a page: `/zakon` of `/zakon#clen-20`."""
    return fragment.partition(DIRECTIVE)[0].partition("#")[0]


def pinpoint_in(fragment: str) -> str:
    """Return the part of a fragment that can name a place: `clen-20`, also of `/zakon#clen-20`."""
    pinpoint = fragment.partition(DIRECTIVE)[0].rpartition("#")[2]
    return "" if pinpoint.startswith(("/", "!", "?")) else pinpoint


def quote_in(fragment: str) -> str:
    """Return the words of a text fragment, which browsers do not follow inside a frame."""
    directives = fragment.partition(DIRECTIVE)[2].split("&")
    terms = next((text.removeprefix("text=") for text in directives if text.startswith("text=")), "").split(",")
    # A term with a dash at its edge is the context before or after the words.
    return " … ".join(unquote(term) for term in terms if term and "-" not in (term[0], term[-1]))
