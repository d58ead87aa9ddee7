"""From matching entries to pages: one for each URL, in order."""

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
    """The best `limit` matches, with the times of the captures that the viewer is shown."""

    def __init__(self, plan: QueryPlan, sort: Sort, limit: int) -> None:
        self.plan, self.sort = plan, sort
        self.matches = plan.reader.matches(plan.clause(), sort, limit)
        self.columns = self.matches.columns
        self.page_numbers, self.pages = np.unique(self.columns["page"], return_inverse=True)
        self.first = self.columns["span"] & SPAN_END
        self.last = (self.columns["span"] >> SPAN_BITS) + SPAN_SHIFT
        self.partly_shown: dict[int, list[tuple[int, str]]] = {}
        """The shown captures of those rows whose columns may tell of others too."""
        for row, card in self.cards(self._doubtful()):
            if captures := plan.access_filter.shown(card, plan.period)[0]:
                self.partly_shown[row] = captures
                self.first[row], self.last[row] = captures[0][0], captures[-1][0]

    def cards(self, rows: NDArray[np.intp]) -> Iterator[tuple[int, StoredFields]]:
        numbers: list[int] = rows.tolist()
        cards = stored_fields_of(self.plan.reader, [self.matches.references[row] for row in numbers])
        return ((row, card) for row, card in zip(numbers, cards, strict=True) if card)

    def ranked(self, row: int) -> RankedPage:
        return RankedPage(self.matches.references[row], float(self.matches.scores[row]))

    def best_rows(self, count: int | None = None) -> NDArray[np.intp]:
        """Each page's best entry, in the order of the results; with `count`, at least so many if there are."""
        time = self.first if self.sort is Sort.OLDEST else -self.last
        # One number that orders rows: placeholders last, then the best score, then the time.
        points = np.minimum(self.matches.scores * POINTS, MAX_POINTS).round().astype(np.int64)
        lead = ((self.columns["profile"] & 1) << 62) - (points << TIME_BITS) + time
        rows = np.arange(len(lead))
        if count is not None and count < len(self.page_numbers):
            # Sorting 100,000 rows to show ten would take longer than finding them.
            by_page = np.full(len(self.page_numbers), lead.max())
            np.minimum.at(by_page, self.pages, lead)
            rows = np.flatnonzero(lead <= np.partition(by_page, count)[count])
        rows = rows[np.lexsort((self.columns["profile"][rows], self.pages[rows], lead[rows]))]
        return rows[np.sort(np.unique(self.pages[rows], return_index=True)[1])]

    def _doubtful(self) -> NDArray[np.intp]:
        period, access_filter = self.plan.period, self.plan.access_filter
        cut = (self.first < period.first) | (self.last > min(period.last, access_filter.open_until))
        named = np.isin(self.columns["page"], [page_number(card.resource) for card in access_filter.named_cards])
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
        """The first `count`, or all. Screens and exports walk the same windows, and so have the same order."""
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
