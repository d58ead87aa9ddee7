"""The URLs in a page or a stylesheet: resolving them as a browser does, and rewriting them."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from urllib.parse import quote, urljoin

from ingest.warc.urls import MAX_URL_LENGTH, URL_PUNCTUATION, ascii_url

ARCHIVED_SCHEMES = ("http:", "https:", "ftp:")
SELF_CONTAINED = ("#", "data:", "mailto:", "tel:", "about:")
NOWHERE = "about:blank"
SPACE_AND_CONTROLS = "".join(map(chr, range(33)))
PLAIN_REFERENCE = re.compile(
    r"""
      (?P<start> https?://[-a-z0-9.]++(?::[0-9]++)?/ | //[-a-z0-9.]++/ | / | (?:\.\.?/)++ | (?=[^?]) )
      (?P<rest> (?:[^\x00-\x20./:;?#\\][^\x00-\x20/:;?#\\]*+/?)*+ (?:\?[-\w%/:?@!$&'()*+,;=~.]++)? )
    """,
    re.VERBOSE | re.ASCII,
)
"""Nearly every reference: a start that leads to a folder, and a rest that resolving leaves as it is."""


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
    _known: dict[str, str | None] = field(default_factory=dict, init=False, compare=False)

    def absolute(self, reference: str) -> str | None:
        """Return the absolute URL, in ASCII and without its fragment, or None if no archive can hold it."""
        return self._absolute(_cleaned(reference).partition("#")[0])

    def rewrite(self, reference: str, role: UrlRole) -> str:
        """Return the reference's replacement, which never leads to the live web."""
        text = _cleaned(reference)
        if text[:7].lower().startswith(SELF_CONTAINED) or (not text and role is not UrlRole.LINK):
            return text
        address, mark, fragment = text.partition("#")
        url = self._absolute(address)
        if url is None:
            return NOWHERE
        return f"{self.place(url, role)}#{ascii_url(fragment)}" if mark else self.place(url, role)

    def _absolute(self, text: str) -> str | None:
        """Resolve only the start of a plain reference, and that once: `urljoin` is most of a page's cost."""
        if len(text) > MAX_URL_LENGTH:
            return None
        if not (plain := PLAIN_REFERENCE.fullmatch(text)):
            return self._resolved(text)
        if plain["start"].startswith("http"):
            return ascii_url(text)
        folder = self._resolved(plain["start"] or "./")
        return folder and folder + ascii_url(plain["rest"])

    def _resolved(self, text: str) -> str | None:
        if text not in self._known:
            self._known[text] = self._joined(text)
        return self._known[text]

    def _joined(self, text: str) -> str | None:
        path, mark, query = text.partition("?")
        with suppress(LookupError):
            encoding = "utf-8" if self.encoding.lower().startswith("utf") else self.encoding
            query = quote(query, safe=URL_PUNCTUATION, encoding=encoding, errors="xmlcharrefreplace")
        try:
            url = ascii_url(urljoin(self.base, path.replace("\\", "/") + mark + query))
        except ValueError:
            return None
        return url if url.lower().startswith(ARCHIVED_SCHEMES) else None


def srcset_candidates(srcset: str) -> list[tuple[str, str]]:
    """Parse a `srcset` into URLs and descriptors. Only white space ends a URL, so a URL may hold commas."""
    found = re.findall(r"([^\s,]\S*)(?:(?<=,)|([^,]*))", srcset, re.ASCII)
    return [(url.rstrip(","), descriptor.strip()) for url, descriptor in found]


def _cleaned(reference: str) -> str:
    return reference.replace("\t", "").replace("\r", "").replace("\n", "").strip(SPACE_AND_CONTROLS)
