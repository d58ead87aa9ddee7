"""Ranking: matching entries grouped into pages, one for each URL, and ordered."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.engines.interface import Sort
from search.indexing.stored_fields import SPAN_BITS, SPAN_END, SPAN_SHIFT, StoredFields, page_number, stored_fields_of
from search.results.planner import QueryPlan

FIRST_WINDOW = 2_000
GROWTH = 10
POINTS = 1_000
"""Scores that differ by less than one in this many count as equal."""
TIME_BITS, MAX_POINTS = 39, 1 << 22


@dataclass(frozen=True, slots=True)
class RankedPage:
    reference: Any
    score: float


class MatchWindow:
    """The best `limit` matching entries, with the first and last capture times that the viewer may see."""

    def __init__(self, plan: QueryPlan, sort: Sort, limit: int) -> None:
        self.plan, self.sort = plan, sort
        self.matches = plan.reader.matches(plan.clause(), sort, limit)
        self.columns = self.matches.columns
        self.page_numbers, self.pages = np.unique(self.columns["page"], return_inverse=True)
        self.first = self.columns["span"] & SPAN_END
        self.last = (self.columns["span"] >> SPAN_BITS) + SPAN_SHIFT
        self.partly_visible: dict[int, list[tuple[int, str]]] = {}
        """By row, the visible captures of each entry that may also have hidden ones."""
        for row, stored in self.stored_fields(self._rows_to_check()):
            if captures := plan.access_filter.visible_captures(stored, plan.period)[0]:
                self.partly_visible[row] = captures
                self.first[row], self.last[row] = captures[0][0], captures[-1][0]

    def stored_fields(self, rows: NDArray[np.intp]) -> Iterator[tuple[int, StoredFields]]:
        numbers: list[int] = rows.tolist()
        stored_fields = stored_fields_of(self.plan.reader, [self.matches.references[row] for row in numbers])
        return ((row, stored) for row, stored in zip(numbers, stored_fields, strict=True) if stored)

    def ranked(self, row: int) -> RankedPage:
        return RankedPage(self.matches.references[row], float(self.matches.scores[row]))

    def best_rows(self, count: int | None = None) -> NDArray[np.intp]:
        """Return the row of each page's best entry, in result order. With `count`, only that many are guaranteed."""
        time = self.first if self.sort is Sort.OLDEST else -self.last
        # One number that orders rows: placeholders last, then the best score, then the time.
        points = np.minimum(self.matches.scores * POINTS, MAX_POINTS).round().astype(np.int64)
        sort_key = ((self.columns["profile"] & 1) << 62) - (points << TIME_BITS) + time
        rows = np.arange(len(sort_key))
        if count is not None and count < len(self.page_numbers):
            # Sorting 100,000 rows to show ten would take longer than finding them.
            by_page = np.full(len(self.page_numbers), sort_key.max())
            np.minimum.at(by_page, self.pages, sort_key)
            rows = np.flatnonzero(sort_key <= np.partition(by_page, count)[count])
        rows = rows[np.lexsort((self.columns["profile"][rows], self.pages[rows], sort_key[rows]))]
        return rows[np.sort(np.unique(self.pages[rows], return_index=True)[1])]

    def _rows_to_check(self) -> NDArray[np.intp]:
        """Return the rows whose `span` cannot be trusted: it is clamped, or a period or rule may hide a capture."""
        period, access_filter = self.plan.period, self.plan.access_filter
        cut = (self.first < period.first) | (self.last > min(period.last, access_filter.open_until))
        named = np.isin(self.columns["page"], [page_number(stored.resource) for stored in access_filter.named_entries])
        return np.flatnonzero(((cut | named) & (self.first < self.last)) | (self.first == 0) | (self.last == SPAN_END))


class Ranking:
    """All pages that a plan finds. Past the engine's limit for exact counts, they come in ever wider windows."""

    def __init__(self, plan: QueryPlan, sort: Sort) -> None:
        self.plan, self.sort = plan, sort
        self.entries = plan.reader.count(plan.clause())
        self.exact = self.entries <= plan.reader.exact_up_to
        self.size = self.entries if self.exact else min(FIRST_WINDOW, plan.reader.exact_up_to)
        self.window = MatchWindow(plan, sort, max(1, self.size))

    def pages(self, count: int | None = None) -> Iterator[RankedPage]:
        """Yield the first `count` pages, or all. Screens and exports use the same windows, and so the same order."""
        window, size = self.window, self.size
        seen: set[int] = set()
        while True:
            for row in window.best_rows(count):
                if len(seen) == count:
                    return
                if (page := int(window.columns["page"][row])) not in seen:
                    seen.add(page)
                    yield window.ranked(row)
            if size >= self.entries or len(seen) == count:
                return
            size = min(size * GROWTH, self.entries)
            window = MatchWindow(self.plan, self.sort, size)
