"""What the index stores of an entry, and the numbers by which entries are grouped without reading that."""

import hashlib
from collections.abc import Sequence
from typing import Any

import msgspec

from search.engines.interface import IndexReader
from search.query.periods import time_of

PUBLIC_OWNER, OUTSIDE_OWNER = "public", "outside"
SPAN_BITS = 32
SPAN_END = (1 << SPAN_BITS) - 1
SPAN_SHIFT = 1 << (SPAN_BITS - 1)
"""Keeps a span within a signed number of 64 bits."""


class StoredFields(msgspec.Struct, array_like=True, frozen=True):
    entry: str
    document: str
    resource: str
    key: str
    site: str
    language: str
    kind: str
    collections: list[int]
    udc: list[str]
    """The main classes, 0 to 9."""
    placeholder: bool
    captures: list[tuple[int, str]]
    """Seconds and id, the oldest first."""

    def facets(self) -> dict[str, list[str]]:
        return {
            "site": [self.site],
            "year": years_of(self.captures),
            "language": [self.language],
            "type": [self.kind],
            "collection": list(map(str, self.collections)),
            "udc": self.udc,
        }

    def numbers(self) -> dict[str, list[int]]:
        """`profile` is the same for entries that differ in no facet but the site, and is odd for a placeholder.

        `span` holds the last capture's time above the first's, each cut to the years 1970 to 2106.
        """
        times = [seconds for seconds, _id in self.captures]
        first, last = (min(max(seconds, 0), SPAN_END) for seconds in (times[0], times[-1]))
        return {
            "time": sorted(set(times)),
            "first": [times[0]],
            "span": [((last - SPAN_SHIFT) << SPAN_BITS) | first],
            "page": [page_number(self.resource)],
            "site_number": [_number(self.site)],
            "profile": [(_number(repr(self.facets() | {"site": []})) << 1) | self.placeholder],
        }

    def pack(self) -> str:
        return msgspec.json.encode(self).decode()


_DECODER = msgspec.json.Decoder(StoredFields)


def stored_fields_of(reader: IndexReader, references: Sequence[Any]) -> list[StoredFields | None]:
    return [_DECODER.decode(stored) if stored else None for stored in reader.stored(references)]


def years_of(captures: Sequence[tuple[int, str]]) -> list[str]:
    return sorted({f"{time_of(seconds).year:04}" for seconds, _id in captures})


def page_number(resource_id: str) -> int:
    return _number(resource_id)


def _number(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 2
