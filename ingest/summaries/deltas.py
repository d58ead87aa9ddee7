"""A delta: what one transaction adds to the sums, or takes from them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Amounts:
    pages: int = 0
    captures: int = 0
    sites: int = 0
    first: int | None = None
    last: int | None = None

    def add(
        self, pages: int = 0, captures: int = 0, sites: int = 0, first: int | None = None, last: int | None = None
    ) -> None:
        self.pages, self.captures, self.sites = self.pages + pages, self.captures + captures, self.sites + sites
        if first is not None and (self.first is None or first < self.first):
            self.first = first
        if last is not None and (self.last is None or last > self.last):
            self.last = last

    def values(self) -> tuple[int, int, int, int | None, int | None]:
        return self.pages, self.captures, self.sites, self.first, self.last


@dataclass(slots=True)
class Delta:
    tallies: dict[tuple[str, int, str], Amounts] = field(default_factory=lambda: defaultdict(Amounts))
    """By site, year and visibilities."""
    lost_times: dict[tuple[str, str], Amounts] = field(default_factory=lambda: defaultdict(Amounts))
    """By site and visibility, the earliest and the latest time that a page no longer has."""
    documents: int = 0
    captures_by_site: Counter[str] = field(default_factory=Counter)
    captures_by_type: Counter[str] = field(default_factory=Counter)

    def as_json(self) -> dict[str, Any]:
        return {
            "tallies": [[key, amounts.values()] for key, amounts in self.tallies.items()],
            "lost_times": [[key, amounts.values()] for key, amounts in self.lost_times.items()],
            "documents": self.documents,
            "captures_by_site": self.captures_by_site,
            "captures_by_type": self.captures_by_type,
        }

    def add_json(self, other: dict[str, Any]) -> None:
        for key, values in other["tallies"]:
            self.tallies[tuple(key)].add(*values)
        for key, values in other["lost_times"]:
            self.lost_times[tuple(key)].add(*values)
        self.documents += other["documents"]
        self.captures_by_site.update(other["captures_by_site"])
        self.captures_by_type.update(other["captures_by_type"])
