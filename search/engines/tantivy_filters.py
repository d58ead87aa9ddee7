"""A filter cache for Tantivy, which has none. Without it, thousands of access rules cost each request milliseconds.

What a `Cached` clause matches is read once for each state of the index. A query is then run without that clause, once
as if every entry matched it and once as if none did, and each run keeps the entries of which that was true.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import tantivy
from numpy.typing import NDArray

from search.engines.clauses import EVERYTHING, NOTHING, AllOf, AnyOf, Cached, Clause, ConstantScore, any_of, has_score
from search.engines.tantivy_queries import QueryCompiler

MAX_FILTERED = 30_000
"""Past this many matches, reading them all costs more than running the filter does."""
MAX_CACHED = 300_000
FIRST_HITS = 1_000

Hit = tuple[Any, tantivy.DocAddress]
Addresses = NDArray[np.int64]
Paths = dict[int, Clause]
"""Clauses by their `id`."""


def filtered_hits(searcher: tantivy.Searcher, compiler: QueryCompiler, clause: Clause) -> list[Hit] | None:
    """Return all matches in no order, or None if the clause has no `Cached` part or matches too much to gain by it."""
    paths: Paths = {}
    if not _find_cached(clause, paths):
        return None
    found: list[Hit] = []
    cached = [part for part in paths.values() if isinstance(part, Cached)]
    for plain, cases in _cases(clause, cached, paths).items():
        if (hits := _all_hits(searcher, compiler.query_of(plain), MAX_FILTERED)) is None:
            return None
        addresses, case = _addresses(hits), np.zeros(len(hits), np.intp)
        for bit, part in enumerate(cached if hits else ()):
            if (members := _members(searcher, compiler, part)) is None:
                return None
            case += (members[np.searchsorted(members, addresses)] == addresses) * (1 << bit)
        found += compress(hits, np.isin(case, cases).tolist())
    return found


def _find_cached(clause: Clause, paths: Paths) -> bool:
    """Tell whether a clause has a `Cached` part, and note in `paths` each clause that leads to one."""
    match clause:
        case AllOf(parts, without):
            parts = (*parts, *without)
        case AnyOf(parts):
            pass
        case ConstantScore(inner):
            parts = (inner,)
        case _:
            parts = ()
    if has_cached := sum(_find_cached(part, paths) for part in parts) > 0 or isinstance(clause, Cached):
        paths[id(clause)] = clause
    return has_cached


def _cases(clause: Clause, cached: Sequence[Cached], paths: Paths) -> dict[Clause, list[int]]:
    """Map each form of the clause without its `Cached` parts to the cases in which it holds.

    A case is one way to match those parts, as a number with a bit for each.
    """
    cases = defaultdict(list)
    for case in range(1 << len(cached)):
        assumed = {part: bool(case >> bit & 1) for bit, part in enumerate(cached)}
        if (plain := _assuming(clause, assumed, paths)) != NOTHING:
            cases[plain].append(case)
    return cases


def _assuming(clause: Clause, assumed: dict[Cached, bool], paths: Paths) -> Clause:
    def each(parts: Sequence[Clause]) -> list[Clause]:
        return [_assuming(part, assumed, paths) if id(part) in paths else part for part in parts]

    match clause:
        case Cached():
            return EVERYTHING if assumed[clause] else NOTHING
        case AllOf(parts, without, boosts):
            needed = tuple(part for part in each(parts) if part != EVERYTHING)
            excluded = tuple(part for part in each(without) if part != NOTHING)
            if NOTHING in needed or EVERYTHING in excluded:
                return NOTHING
            return needed[0] if len(needed) == 1 and not (excluded or boosts) else AllOf(needed, excluded, boosts)
        case AnyOf(parts):
            either = any_of(kept := each(parts))
            return EVERYTHING if EVERYTHING in kept and not has_score(either) else either
        case ConstantScore(inner, score):
            [inner] = each([inner])
            return NOTHING if inner == NOTHING else ConstantScore(inner, score)
    return clause


def _members(searcher: tantivy.Searcher, compiler: QueryCompiler, cached: Cached) -> Addresses | None:
    """Return the sorted addresses of what the clause matches, and one past all others. None if they are too many."""
    known = _known_members(searcher)
    if cached not in known:
        hits = _all_hits(searcher, compiler.query_of(cached), MAX_CACHED)
        known[cached] = None if hits is None else np.append(np.sort(_addresses(hits)), np.iinfo(np.int64).max)
    return known[cached]


@lru_cache(maxsize=1)
def _known_members(searcher: tantivy.Searcher) -> WeakKeyDictionary[Cached, Addresses | None]:
    """Return the cache of one searcher, which sees one state of the index for good."""
    return WeakKeyDictionary()


def _addresses(hits: Sequence[Hit]) -> Addresses:
    return np.fromiter((address.segment_ord << 32 | address.doc for _score, address in hits), np.int64, len(hits))


def _all_hits(searcher: tantivy.Searcher, query: tantivy.Query, most: int) -> list[Hit] | None:
    first = searcher.search(query, FIRST_HITS)
    count: int = first.count  # type: ignore[attr-defined]
    if count > most:
        return None
    return first.hits if count <= FIRST_HITS else searcher.search(query, count, count=False).hits
