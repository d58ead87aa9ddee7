"""The order of pages. The engine gives it, except by date where the viewer sees only some of an entry's captures."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from heapq import merge
from itertools import islice

from search.engines.clauses import Clause, all_of, any_term
from search.engines.interface import IndexReader, Match, Sort
from search.query.periods import Period
from search.results.planner import QueryPlan

BY_CAPTURE = (Sort.NEWEST, Sort.OLDEST)
READ_AT_ONCE = 300
"""A period is halved until it holds no more entries than this, or than are wanted."""
EXPORTED_AT_ONCE = 5_000


def ranked_pages(plan: QueryPlan, sort: Sort, limit: int, offset: int = 0) -> list[Match]:
    """Return a stretch of the matching pages, each by its best entry."""
    sort = _order(plan, sort)
    if sort not in BY_CAPTURE or not (plan.cuts_entries or plan.access_filter.partly_visible):
        return plan.reader.pages(plan.clause(), sort, limit, offset)
    if plan.cuts_entries:
        entries = _by_visible_date(plan, plan.reader, sort, max(READ_AT_ONCE, offset + limit))
    else:
        entries = _merged(plan, sort, lambda clause: plan.reader.pages(clause, sort, offset + limit))
    return list(islice(_once_each(entries), offset, offset + limit))


def all_pages(plan: QueryPlan, sort: Sort) -> Iterator[Match]:
    """Yield all matching pages in the same order, as the index held them at one moment."""
    sort = _order(plan, sort)
    if sort not in BY_CAPTURE or not (plan.cuts_entries or plan.access_filter.partly_visible):
        yield from _once_each(plan.reader.entries(plan.clause(), sort))
        return
    with plan.reader.frozen() as reader:
        if plan.cuts_entries:
            yield from _once_each(_by_visible_date(plan, reader, sort, EXPORTED_AT_ONCE))
        else:
            yield from _once_each(_merged(replace(plan, reader=reader), sort, partial(reader.entries, sort=sort)))


def _order(plan: QueryPlan, sort: Sort) -> Sort:
    return Sort.NEWEST if sort is Sort.RELEVANCE and not plan.is_scored else sort


def _once_each(matches: Iterable[Match]) -> Iterator[Match]:
    seen: set[int] = set()
    for match in matches:
        if (page := match.stored.page) not in seen:
            seen.add(page)
            yield match


def _merged(plan: QueryPlan, sort: Sort, in_order: Callable[[Clause], Iterable[Match]]) -> Iterator[Match]:
    """Merge the few partly visible entries, by their visible dates, into the others in the engine's order."""
    partly_visible = {stored.entry for stored in plan.access_filter.partly_visible}

    def place(match: Match) -> tuple[int, ...]:
        stored, captures = match.stored, match.stored.captures
        if stored.entry in partly_visible:
            captures = plan.access_filter.visible_captures(stored, plan.period)[0] or captures
        first, last = captures[0][0], captures[-1][0]
        return (stored.placeholder, *((-last, -first) if sort is Sort.NEWEST else (first,)), stored.page)

    clause, few = plan.clause(), any_term("entry", partly_visible)
    moved = sorted(plan.reader.entries(all_of([clause, few]), sort), key=place)
    return merge(in_order(all_of([clause], without=[few])), moved, key=place)


def _by_visible_date(plan: QueryPlan, reader: IndexReader, sort: Sort, at_once: int) -> Iterator[Match]:
    """Yield entries by the dates of their visible captures, reading a short period at a time. Some come twice."""
    placeholders = []
    for period in _short_periods(plan, reader, sort, at_once):
        dated = []
        for match in reader.entries(plan.clause(period), sort):
            if captures := plan.access_filter.visible_captures(match.stored, plan.period)[0]:
                seconds = captures[-1 if sort is Sort.NEWEST else 0][0]
                if seconds in period:
                    dated.append((-seconds if sort is Sort.NEWEST else seconds, match.stored.page, match))
        for _seconds, _page, match in sorted(dated, key=lambda row: (*row[:2], row[2].stored.entry)):
            if match.stored.placeholder:
                placeholders.append(match)
            else:
                yield match
    yield from placeholders


def _short_periods(plan: QueryPlan, reader: IndexReader, sort: Sort, at_once: int) -> Iterator[Period]:
    """Split the query's period, in the sort's direction, into those with at most `at_once` entries or of one second."""
    waiting = [plan.period]
    while waiting:
        period = waiting.pop()
        entries = reader.count(plan.clause(period))
        if entries > at_once and period.first < period.last:
            parts = _years(plan, reader) if period == plan.period and period.years > 1 else period.halves()
            waiting += parts if sort is Sort.NEWEST else reversed(parts)
        elif entries:
            yield period


def _years(plan: QueryPlan, reader: IndexReader) -> list[Period]:
    """Split the query's period at the years that have matches, which spares a dozen halvings."""
    years = sorted(map(int, reader.entries_by_value(plan.clause(), ["year"])["year"]))
    inner = [start for year in years for start in (Period.year(year).first, Period.year(year).last + 1)]
    starts = sorted({plan.period.first, *(start for start in inner if start in plan.period)})
    ends = [*(start - 1 for start in starts[1:]), plan.period.last]
    return list(map(Period, starts, ends)) if starts[1:] else plan.period.halves()
