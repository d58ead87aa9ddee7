"""An index of key prefixes, which finds the few rules that concern a key among thousands."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence


class PrefixIndex:
    """Items by their key prefixes. A search returns positions, in order. An item with no prefix is always found."""

    def __init__(self, items: Iterable[Sequence[str]]) -> None:
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, prefixes in enumerate(items):
            for prefix in prefixes or [""]:
                self._positions[prefix].append(position)
        self._prefixes = sorted(self._positions)
        self._parents: list[int] = []
        """For each prefix, the place of the longest other one that it begins with, or -1."""
        for place, prefix in enumerate(self._prefixes):
            self._parents.append(next(self._ancestors(prefix, place - 1), -1))

    def matching(self, keys: Iterable[str]) -> list[int]:
        """Find the items with a prefix of one of these keys."""
        return self._items({place for key in keys for place in self._prefixes_of(key)})

    def overlapping(self, prefixes: Sequence[str]) -> list[int]:
        """Find the items that may share a key with one that has these prefixes."""
        places: set[int] = set()
        for prefix in prefixes or [""]:
            longer = range(bisect_left(self._prefixes, prefix), bisect_left(self._prefixes, f"{prefix}\U0010ffff"))
            places.update(self._prefixes_of(prefix), longer)
        return self._items(places)

    def _prefixes_of(self, key: str) -> Iterator[int]:
        return self._ancestors(key, bisect_right(self._prefixes, key) - 1)

    def _ancestors(self, key: str, place: int) -> Iterator[int]:
        """Yield the places of the key's prefixes. Each is also a prefix of the one that sorts last before the key."""
        while place >= 0:
            if key.startswith(self._prefixes[place]):
                yield place
            place = self._parents[place]

    def _items(self, places: Iterable[int]) -> list[int]:
        return sorted({position for place in places for position in self._positions[self._prefixes[place]]})
