"""A scheme's entries, and their stored form."""

from collections.abc import Sequence

import msgspec
import zstandard

VERSION = 1


class SchemeEntry(msgspec.Struct, frozen=True):
    """One class or auxiliary. Captions, notes and words are keyed by language."""

    notation: str
    captions: dict[str, str]
    notes: dict[str, list[str]] = {}
    """Other names and what the class includes, as a scheme gives them."""
    words: dict[str, list[str]] = {}
    """Words and phrases that are typical of texts in the class."""
    uri: str = ""

    def caption(self, language: str) -> str:
        return self.captions.get(language) or self.captions.get("en") or next(iter(self.captions.values()), "")


def pack(entries: Sequence[SchemeEntry]) -> bytes:
    return bytes([VERSION]) + zstandard.compress(msgspec.msgpack.encode(entries))


def unpack(packed: bytes | memoryview) -> list[SchemeEntry]:
    return msgspec.msgpack.decode(zstandard.decompress(packed[1:]), type=list[SchemeEntry])
