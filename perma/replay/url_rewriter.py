"""The URLs in a page or a stylesheet: resolving them as a browser does, and rewriting them."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import quote, urljoin

from ingest.warc.urls import MAX_URL_LENGTH, URL_PUNCTUATION, ascii_url

ARCHIVED_SCHEMES = ("http:", "https:", "ftp:")
SELF_CONTAINED = ("#", "data:", "mailto:", "tel:", "about:")
NOWHERE = "about:blank"
SPACE_AND_CONTROLS = "".join(map(chr, range(33)))


class UrlRole(Enum):
    LINK = auto()
    FRAME = auto()
    STYLE = auto()
    MEDIA = auto()
    """A picture, font, sound or film."""
    SCRIPT = auto()


Place = Callable[[str, UrlRole], str]
"""A function that returns the path at which the archive serves an absolute URL."""


@dataclass(frozen=True, slots=True)
class UrlRewriter:
    base: str
    place: Place
    encoding: str = "utf-8"
    """The page's encoding, in which browsers encode a URL's query."""

    def absolute(self, reference: str) -> str | None:
        """Return the absolute URL, in ASCII and without its fragment, or None if no archive can hold it."""
        text = _cleaned(reference).partition("#")[0]
        if len(text) > MAX_URL_LENGTH:
            return None
        path, mark, query = text.partition("?")
        with suppress(LookupError):
            encoding = "utf-8" if self.encoding.lower().startswith("utf") else self.encoding
            query = quote(query, safe=URL_PUNCTUATION, encoding=encoding, errors="xmlcharrefreplace")
        try:
            url = ascii_url(urljoin(self.base, path.replace("\\", "/") + mark + query))
        except ValueError:
            return None
        return url if url.lower().startswith(ARCHIVED_SCHEMES) else None

    def rewrite(self, reference: str, role: UrlRole) -> str:
        """Return the reference's replacement, which never leads to the live web."""
        text = _cleaned(reference)
        if text.lower().startswith(SELF_CONTAINED) or (not text and role is not UrlRole.LINK):
            return text
        url = self.absolute(text)
        if url is None:
            return NOWHERE
        _address, mark, fragment = text.partition("#")
        return f"{self.place(url, role)}{mark}{ascii_url(fragment)}"


def srcset_candidates(srcset: str) -> list[tuple[str, str]]:
    """Parse a `srcset` into URLs and descriptors. Only white space ends a URL, so a URL may hold commas."""
    found = re.findall(r"([^\s,]\S*)(?:(?<=,)|([^,]*))", srcset, re.ASCII)
    return [(url.rstrip(","), descriptor.strip()) for url, descriptor in found]


def _cleaned(reference: str) -> str:
    return re.sub(r"[\t\r\n]", "", reference).strip(SPACE_AND_CONTROLS)
