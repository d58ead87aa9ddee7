"""A document's text, lemmas and links, and the one compressed value in which they are stored."""

import re
from contextlib import suppress
from itertools import compress
from urllib.parse import urljoin

import msgspec
import zstandard
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal

VERSION = 1
"""The first byte of a packed value. A field may be added at the end, with a default, without raising it."""

# Most links have nothing for `urljoin` to change, and it is twenty times as slow as this pattern.
_PLAIN_LINK = re.compile(
    r"((https?://[a-zA-Z0-9.:-]++(?![^/?#]))?+(/)?+(?:[\w%~+,=-][\w%~+,=.-]*+/?+)*+(?:\?[^#\t\r\n]++)?+)(?:#.*)?"
)
_NOT_WEB = ("javascript:", "mailto:", "tel:")


class Passage(msgspec.Struct, frozen=True, array_like=True):
    """Clean text and its words. The nth form, lemma and flag belong to the nth of `words.spans(text)`."""

    text: str = ""
    forms: str = ""
    """In lower case, with one space between them."""
    lemmas: str = ""
    """In the same form as `forms`."""
    flags: bytes = b""
    """A byte for each word: 1 for a noun, adjective or verb, else 0."""

    def content_lemmas(self) -> list[str]:
        return list(compress(self.lemmas.split(), self.flags))


class Content(msgspec.Struct, frozen=True, array_like=True):
    analyser: str
    language: str
    title: Passage
    main: Passage
    """A paragraph on each line."""
    rest: Passage
    """Menus, banners, footers and whatever else surrounds the main text."""
    headings: tuple[str, ...] = ()
    bold: tuple[str, ...] = ()
    base: str = ""
    hrefs: tuple[str, ...] = ()
    """As written. Resolving them costs as much as reading the page, so `links` does it when asked."""
    cut: bool = False
    """Whether the text goes on past a limit."""

    @property
    def links(self) -> list[str]:
        """The absolute URLs of the document's links, in order, without repeats or fragments."""
        found = []
        try:
            origin, folder = (urljoin(self.base, name)[:-1] for name in "/x")
        except ValueError:
            return []
        for href in dict.fromkeys(map(str.strip, self.hrefs)):
            if (plain := _PLAIN_LINK.fullmatch(href)) and not href.startswith(("?", "#")) and href:
                found.append(("" if plain[2] else origin if plain[3] else folder) + plain[1])
            elif not href.startswith(_NOT_WEB):
                with suppress(ValueError):
                    found.append(urljoin(self.base, href).partition("#")[0])
        return [link for link in dict.fromkeys(found) if link.lower().startswith(("http://", "https://"))]

    def pack(self) -> bytes:
        return bytes([VERSION]) + zstandard.compress(msgspec.msgpack.encode(self), 3)

    @staticmethod
    def unpack(packed: bytes | memoryview) -> "Content":
        if bytes(packed[:1]) != bytes([VERSION]):
            raise Refusal(_("The stored text has a format that this version of Hramba does not know."))
        try:
            return _DECODER.decode(zstandard.decompress(packed[1:]))
        except (zstandard.ZstdError, msgspec.DecodeError) as error:
            raise Refusal(_("The stored text is damaged.")) from error


_DECODER = msgspec.msgpack.Decoder(Content)
