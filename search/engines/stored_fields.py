"""An entry's stored fields, from which its facets and its numeric fields follow."""

import hashlib
from collections.abc import Sequence

import msgspec

from search.query.periods import time_of
from search.query.publication import date_number

PUBLIC_OWNER, OUTSIDE_OWNER = "public", "outside"
ITEM = "item"
"""The kind of an outside collection's item, whatever its file."""
SPAN_BITS = 32
SPAN_END = (1 << SPAN_BITS) - 1
SPAN_SHIFT = 1 << (SPAN_BITS - 1)
"""Keeps a span within a signed number of 64 bits."""
LAST_HASH = (1 << 62) - 1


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
    """Each capture's time in seconds and its id, the oldest first. An item has its own date, without an id."""
    published: str = ""
    """The record's date in ISO 8601: a year, a month or a day."""

    @property
    def page(self) -> int:
        """Return the number that all entries of one URL share. It is a hash, so any range of it is a fair sample."""
        return hash_of(self.resource)

    def facets(self) -> dict[str, list[str]]:
        return {
            "site": [self.site] if self.site else [],
            "year": years_of(self.captures),
            "published": [self.published[:4]] if self.published else [],
            "language": [self.language],
            "type": [self.kind],
            "collection": list(map(str, self.collections)),
            "udc": self.udc,
        }

    def numbers(self) -> dict[str, list[int]]:
        """Return the numeric fields.

        `span` holds the last capture's time in its high bits and the first's in its low bits, each clamped to the
        years 1970 to 2106.
        """
        times = [seconds for seconds, _id in self.captures]
        first, last = (min(max(seconds, 0), SPAN_END) for seconds in (times[0], times[-1]))
        return {
            "time": sorted(set(times)),
            "first": [times[0]],
            "span": [((last - SPAN_SHIFT) << SPAN_BITS) | first],
            "page": [self.page],
            "published_on": [date_number(self.published)],
        }

    def pack(self) -> bytes:
        return msgspec.json.encode(self)


unpack = msgspec.json.Decoder(StoredFields).decode


def years_of(captures: Sequence[tuple[int, str]]) -> list[str]:
    return sorted({f"{time_of(seconds).year:04}" for seconds, capture_id in captures if capture_id})


def hash_of(text: str) -> int:
    """Return a number from 0 to `LAST_HASH`."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 2
