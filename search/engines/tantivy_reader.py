"""Grouping and counting for Tantivy, which has no field collapsing: the matches' fast fields are read into NumPy."""

import gc
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, lru_cache, partial
from operator import itemgetter
from pathlib import Path

import numpy as np
import tantivy
from numpy.typing import NDArray

from ingest.bulk import batched
from search.engines.clauses import Clause, ConstantScore, Range, all_of, any_term
from search.engines.interface import MAX_VALUES, Count, Embedding, IndexReader, Match, Sort
from search.engines.stored_fields import SPAN_BITS, SPAN_END, SPAN_SHIFT, StoredFields, hash_of, unpack
from search.engines.tantivy_errors import translated_errors
from search.engines.tantivy_filters import Hit, filtered_hits
from search.engines.tantivy_queries import QueryCompiler
from search.engines.tantivy_vectors import FREE, VectorFile, document_number

ORDERS = {
    Sort.NEWEST: ("span", tantivy.Order.Desc),
    Sort.OLDEST: ("first", tantivy.Order.Asc),
    Sort.PUBLISHED: ("published_on", tantivy.Order.Desc),
}
FIRST_WINDOW, GROWTH = 300, 10
POINTS = 10_000
"""Scores that differ by less than one in this many count as equal, since the order of a sum changes its last digit."""
READ_AT_ONCE = 1_000
MAX_PROFILES = 30_000

Rows = NDArray[np.intp]
Columns = dict[str, NDArray[np.int64]]


def group_numbers(stored: StoredFields) -> dict[str, list[int]]:
    """Return the numbers by which facets are counted, and vectors found, without reading every entry's stored fields.

    `profile` is a hash of all facets but the site, and its lowest bit marks a placeholder.
    """
    profile = hash_of(repr(stored.facets() | {"site": []})) << 1 | stored.placeholder
    numbers = {
        "profile": profile,
        "site_number": hash_of(stored.site),
        "document_number": document_number(stored.document),
    }
    return {name: [number] for name, number in numbers.items()}


class Window:
    """Matches, with their fast fields by row. Windows of the same hits can share those `columns`."""

    def __init__(self, searcher: tantivy.Searcher, hits: list[Hit], sort: Sort, columns: Columns | None = None) -> None:
        self.searcher, self.sort = searcher, sort
        self._columns = {} if columns is None else columns
        self.addresses = list(map(itemgetter(1), hits))
        self.scores = np.zeros(len(hits)) if sort in ORDERS else np.fromiter(map(itemgetter(0), hits), float, len(hits))

    def __len__(self) -> int:
        return len(self.addresses)

    def __getitem__(self, field: str) -> NDArray[np.int64]:
        if field not in self._columns:
            with translated_errors():
                values = self.searcher.fast_field_values(field, self.addresses)
            self._columns[field] = np.fromiter(values, np.int64, len(self))
        return self._columns[field]

    @cached_property
    def pages(self) -> Rows:
        """Return each row's page as a number from 0, in the order of the pages' hashes."""
        return np.unique(self["page"], return_inverse=True)[1]

    @cached_property
    def rank(self) -> NDArray[np.int64]:
        """Return what the engine ordered the rows by, as a number that grows."""
        if self.sort is Sort.RELEVANCE:
            return -(self.scores * POINTS).round().astype(np.int64)
        return self["first"] if self.sort is Sort.OLDEST else ~self[ORDERS[self.sort][0]]

    def ordered_rows(self) -> Rows:
        ties = [~self["span"]] if self.sort in (Sort.RELEVANCE, Sort.PUBLISHED) else []
        return np.lexsort((self["profile"], self["page"], *ties, self.rank, self["profile"] & 1))

    def count(self, rows: Rows) -> Count:
        seen = np.zeros(len(self), np.bool_)
        seen[self.pages[rows]] = True
        return Count(len(rows), int(np.count_nonzero(seen)))

    def stored(self, rows: Rows) -> list[StoredFields]:
        addresses = [self.addresses[row] for row in rows.tolist()]
        # In the order of the store, so that each of its blocks is unpacked once.
        order = sorted(range(len(addresses)), key=lambda at: (addresses[at].segment_ord, addresses[at].doc))
        with translated_errors():
            packed = {at: self.searcher.doc(addresses[at])["stored"][0] for at in order}
        return [unpack(packed[at]) for at in range(len(addresses))]

    def matches(self, rows: Rows) -> list[Match]:
        return list(map(Match, self.stored(rows), self.scores[rows].tolist()))


class TantivyReader(IndexReader):
    exact_up_to = 100_000

    def __init__(self, searcher: tantivy.Searcher, compiler: QueryCompiler, folder: Path) -> None:
        self.searcher, self.compiler, self.folder = searcher, compiler, folder
        self._windows: dict[Clause, Window] = {}
        self._filtered_hits = lru_cache(maxsize=8)(partial(_filtered_hits, searcher, compiler))
        self._query = lru_cache(maxsize=8)(compiler.query_of)
        self._counts: dict[Clause, int] = {}

    def count(self, clause: Clause) -> int:
        if (count := self._counts.get(clause)) is None:
            hits, _columns = self._filtered_hits(clause)
            count = self._counts[clause] = self._count(self._query(clause)) if hits is None else len(hits)
        return count

    def pages(self, clause: Clause, sort: Sort, limit: int, offset: int = 0) -> list[Match]:
        filtered, size = self._filtered(clause, sort), FIRST_WINDOW + 2 * (offset + limit)
        while True:
            window = self._first(self._query(clause), sort, size) if filtered is None else filtered
            rows = window.ordered_rows()
            whole = window is filtered or len(window) < size
            if not whole:
                # What lies beyond the window may tie with its last row, and comes before any placeholder.
                rows = rows[((window.rank < window.rank.max()) & (window["profile"] & 1 == 0))[rows]]
            rows = rows[np.sort(np.unique(window.pages[rows], return_index=True)[1])]
            if whole or len(rows) >= offset + limit:
                return window.matches(rows[offset : offset + limit])
            size *= GROWTH

    def entries(self, clause: Clause, sort: Sort) -> Iterator[Match]:
        if (window := self._filtered(clause, sort)) is None:
            window = self._first(self._query(clause), sort, self.count(clause))
        for rows in batched(window.ordered_rows(), READ_AT_ONCE):
            yield from window.matches(np.array(rows))

    def nearest(self, embedding: Embedding, clause: Clause, limit: int, floor: float) -> list[Match]:
        if "document_number" not in self.compiler.fields:
            return []
        numbers, cosines = VectorFile.of(self.folder, embedding).cosines(embedding)
        near = np.flatnonzero((cosines >= floor) & (numbers != FREE))
        near = near[np.argsort(-cosines[near], kind="stable")]
        numbers, cosines, allowed = numbers[near], cosines[near], self._query(clause)
        if not len(near):
            return []
        # Most filters let enough of the very nearest through. If not, all that a filter matches is read.
        for size in (4 * limit, 40 * limit, len(near)):
            parts = [allowed]
            if size <= 40 * limit:
                parts.append(
                    tantivy.Query.term_set_query(self.compiler.schema, "document_number", numbers[:size].tolist())
                )
            query = _unscored(tantivy.Query.boolean_query([(tantivy.Occur.Must, part) for part in parts]))
            window = self._first(query, Sort.OLDEST, self._count(query))
            if len(window) >= limit or size >= len(near):
                break
        best = np.flatnonzero(np.isin(numbers, window["document_number"]))[:limit]
        by_number = dict(zip(numbers[best].tolist(), cosines[best].tolist(), strict=True))
        entries = window.stored(np.flatnonzero(np.isin(window["document_number"], numbers[best])))
        matches = [Match(stored, by_number[document_number(stored.document)]) for stored in entries]
        return sorted(matches, key=lambda match: (-match.score, match.stored.entry))[:limit]

    def count_each(self, within: Clause, clauses: Sequence[Clause]) -> list[int]:
        return [self.count(ConstantScore(all_of([within, clause]), 0)) for clause in clauses]

    def pages_matching(self, entries: Sequence[str], clauses: Sequence[Clause]) -> list[set[int]]:
        queries = self._each(any_term("entry", entries), clauses)
        return [set(self._first(query, Sort.OLDEST, len(entries))["page"].tolist()) for query in queries]

    def count_pages(self, clause: Clause) -> Count:
        window = self._all(clause)
        return window.count(np.arange(len(window)))

    def entries_by_value(self, clause: Clause, facets: Sequence[str]) -> dict[str, dict[str, int]]:
        if self._filtered_hits(clause)[0] is not None:
            counted = self.pages_by_value(clause, dict.fromkeys(facets, ()))
            return {name: {value: count.entries for value, count in counted[name].items()} for name in facets}
        request = {name: {"terms": {"field": name, "size": MAX_VALUES}} for name in facets}
        with translated_errors():
            answer = self.searcher.aggregate(self._query(clause), request)
        return {name: {bucket["key"]: bucket["doc_count"] for bucket in answer[name]["buckets"]} for name in facets}

    def pages_by_value(self, clause: Clause, values: Mapping[str, Sequence[str]]) -> dict[str, dict[str, Count]]:
        window = self._all(clause)
        counts: dict[str, dict[str, Count]] = {name: {} for name in values}
        if "site" in values:
            counts["site"] = _by_site(window, values["site"])
        numbers, examples, profiles = np.unique(window["profile"], return_index=True, return_inverse=True)
        having: dict[tuple[str, str], list[int]] = defaultdict(list)
        for profile, facets in enumerate(_facets_of(window, numbers.tolist(), examples)):
            for facet in facets:
                having[facet].append(profile)
        for (name, value), chosen in having.items():
            if name in values and (not values[name] or value in values[name]):
                flags = np.zeros(len(numbers), np.bool_)
                flags[chosen] = True
                counts[name][value] = window.count(np.flatnonzero(flags[profiles]))
        return counts

    def pages_by_range(self, clause: Clause, ranges: Sequence[Range]) -> list[int]:
        window, field = self._all(clause), ranges[0].field
        if field not in self.compiler.fields:
            return [0] * len(ranges)
        rows, values = _capture_times(window) if field == "time" else (np.arange(len(window)), window[field])
        return [window.count(rows[(own.first <= values) & (values <= own.last)]).pages for own in ranges]

    def frozen(self) -> AbstractContextManager[IndexReader]:
        return nullcontext(self)

    def _each(self, within: Clause, clauses: Sequence[Clause]) -> Iterator[tantivy.Query]:
        common = (tantivy.Occur.Must, self.compiler.query_of(within))
        for clause in clauses:
            yield _unscored(tantivy.Query.boolean_query([common, (tantivy.Occur.Must, self._query(clause))]))

    def _possible(self, sort: Sort) -> Sort:
        """Return the sort, or the default if an index of an older format lacks its field."""
        return sort if sort not in ORDERS or ORDERS[sort][0] in self.compiler.fields else Sort.NEWEST

    def _count(self, query: tantivy.Query) -> int:
        with translated_errors():
            return int(self.searcher.search(_unscored(query), 1).count)  # type: ignore[attr-defined]

    def _all(self, clause: Clause) -> Window:
        """Return all matches. The last two windows are kept, since the total and the facets ask for the same one."""
        if (window := self._windows.get(clause)) is None:
            if (window := self._filtered(clause, Sort.OLDEST)) is None:
                window = self._first(_unscored(self._query(clause)), Sort.OLDEST, self.count(clause))
            self._windows = dict([*self._windows.items()][-1:]) | {clause: window}
        return window

    def _first(self, query: tantivy.Query, sort: Sort, size: int) -> Window:
        """Return the first `size` matches in the engine's own order."""
        field, order = ORDERS.get(sort := self._possible(sort), (None, tantivy.Order.Desc))
        with translated_errors(), _gc_paused():
            hits = self.searcher.search(query, max(1, size), count=False, order_by_field=field, order=order).hits
            return Window(self.searcher, hits, sort)

    def _filtered(self, clause: Clause, sort: Sort) -> Window | None:
        """Return all matches, if the filter cache is the quicker way to them."""
        hits, columns = self._filtered_hits(clause)
        return None if hits is None else Window(self.searcher, hits, self._possible(sort), columns)


def _filtered_hits(
    searcher: tantivy.Searcher, compiler: QueryCompiler, clause: Clause
) -> tuple[list[Hit] | None, Columns]:
    with translated_errors(), _gc_paused():
        return filtered_hits(searcher, compiler, clause), {}


def _capture_times(window: Window) -> tuple[Rows, NDArray[np.int64]]:
    """Return every capture's row and time. Only entries with several captures are read."""
    first, last = window["first"], (window["span"] >> SPAN_BITS) + SPAN_SHIFT
    several = np.flatnonzero((first != last) | (last == SPAN_END))
    later = [
        (row, seconds)
        for row, stored in zip(several.tolist(), window.stored(several), strict=True)
        for seconds, _id in stored.captures[1:]
    ]
    rows = np.concatenate([np.arange(len(window)), np.array([row for row, _seconds in later], np.intp)])
    return rows, np.concatenate([first, np.array([seconds for _row, seconds in later], np.int64)])


_profiles: dict[int, list[tuple[str, str]]] = {}


def _facets_of(window: Window, profiles: list[int], examples: Rows) -> list[list[tuple[str, str]]]:
    """Return each profile's facet values but the site. They never change, so one row of a profile is read, once."""
    known = {profile: own for profile in profiles if (own := _profiles.get(profile))}
    new = [at for at, profile in enumerate(profiles) if profile not in known]
    if len(_profiles) > MAX_PROFILES:
        _profiles.clear()
    for at, stored in zip(new, window.stored(examples[new]), strict=True):
        facets = [(name, sys.intern(value)) for name, own in stored.facets().items() if name != "site" for value in own]
        known[profiles[at]] = _profiles[profiles[at]] = facets
    return [known[profile] for profile in profiles]


def _by_site(window: Window, wanted: Sequence[str]) -> dict[str, Count]:
    numbers, examples, sites, entries = np.unique(
        window["site_number"], return_index=True, return_inverse=True, return_counts=True
    )
    # All entries of a page are on one site.
    pages = np.bincount(sites[np.unique(window.pages, return_index=True)[1]], minlength=len(numbers))
    if wanted:
        chosen = np.flatnonzero(np.isin(numbers, list(map(hash_of, wanted))))
    else:
        chosen = np.argsort(-pages, kind="stable")[:MAX_VALUES]
    named = zip(window.stored(examples[chosen]), chosen.tolist(), strict=True)
    return {stored.site: Count(int(entries[site]), int(pages[site])) for stored, site in named if stored.site}


def _unscored(query: tantivy.Query) -> tantivy.Query:
    return tantivy.Query.const_score_query(query, 0)


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Pause the garbage collector, whose repeated runs would double the time of making 100,000 tuples."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
