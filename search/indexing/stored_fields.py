"""An entry's stored fields, and the numeric columns by which entries are grouped without reading those fields."""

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
    """Each capture's time in seconds and its id, the oldest first."""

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
        """Return the numeric fields.

        `profile` is a hash of all facets but the site, and its lowest bit marks a placeholder. `span` holds the last
        capture's time in its high bits and the first's in its low bits, each clamped to the years 1970 to 2106.
        """
        times = [seconds for seconds, _id in self.captures]
        first, last = (min(max(seconds, 0), SPAN_END) for seconds in (times[0], times[-1]))
        return {
            "time": sorted(set(times)),
            "first": [times[0]],
            "span": [((last - SPAN_SHIFT) << SPAN_BITS) | first],
            "page": [page_number(self.resource)],
            "site_number": [_hash(self.site)],
            "profile": [(_hash(repr(self.facets() | {"site": []})) << 1) | self.placeholder],
        }

    def pack(self) -> str:
        return msgspec.json.encode(self).decode()


_DECODER = msgspec.json.Decoder(StoredFields)


def stored_fields_of(reader: IndexReader, references: Sequence[Any]) -> list[StoredFields | None]:
    return [_DECODER.decode(stored) if stored else None for stored in reader.stored(references)]


def years_of(captures: Sequence[tuple[int, str]]) -> list[str]:
    return sorted({f"{time_of(seconds).year:04}" for seconds, _id in captures})


def page_number(resource_id: str) -> int:
    return _hash(resource_id)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 2
