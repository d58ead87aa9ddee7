"""Counts of pages, not entries: exact while all matches fit in one window, and the engine's estimate beyond that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from search.engines.clauses import Clause, all_of, any_term
from search.engines.interface import FACETS, Sort
from search.indexing.stored_fields import years_of
from search.query.periods import parse_period, time_of
from search.results.planner import QueryPlan
from search.results.ranking import MatchWindow, Ranking

MAX_SITES = 20
MAX_VALUES = 200
PAGES = {"pages": {"cardinality": {"field": "page"}}}

Counts = dict[str, int]


def total_of(ranking: Ranking) -> int:
    if ranking.exact:
        return len(ranking.window.page_numbers)
    return _estimate(ranking.plan, ranking.plan.clause())


def facet_counts(ranking: Ranking, total: int) -> dict[str, Counts]:
    counts = _exact_facets(ranking.window) if ranking.exact else _estimated_facets(ranking, total)
    return counts | {"udc": _without_closed_suggestions(ranking.plan, counts["udc"])}


def _without_closed_suggestions(plan: QueryPlan, classes: Counts) -> Counts:
    """Count again the classes of any matches whose text is closed, since only an approved class shows for those."""
    if plan.in_record is None:
        return classes
    counts = dict(classes)
    readable = plan.access_filter.clause(plan.period, readable=True)
    for digit in classes:
        in_class, approved = any_term("udc", [digit]), any_term("udc_approved", [digit])
        if plan.reader.count(all_of([plan.clause(), in_class], without=[readable, approved])):
            in_text, in_record = all_of([plan.in_text, in_class]), all_of([plan.in_record, approved])
            counts[digit] = total_of(Ranking(replace(plan, in_text=in_text, in_record=in_record), Sort.NEWEST))
    return {digit: count for digit, count in counts.items() if count}


def _estimated_facets(ranking: Ranking, total: int) -> dict[str, Counts]:
    plan = ranking.plan
    sizes = dict.fromkeys(FACETS, MAX_VALUES) | {"site": MAX_SITES}
    aggregations = {name: {"terms": {"field": name, "size": size}} for name, size in sizes.items()}
    answer = plan.reader.aggregate(plan.clause(), aggregations)
    entries = {name: {bucket["key"]: bucket["doc_count"] for bucket in answer[name]["buckets"]} for name in FACETS}
    if plan.cuts_entries:
        entries["year"] = {year: plan.reader.count(plan.clause(parse_period(year))) for year in entries["year"]}
    share = total / ranking.entries
    return {
        name: {value: max(1, round(count * share)) for value, count in counts.items() if count}
        for name, counts in entries.items()
    }


def period_counts(ranking: Ranking, *, by_month: bool) -> Counts:
    """Count pages by `2019` or `2019-12`. A page counts once in each period in which it has a matching capture."""
    if not ranking.exact:
        plan = ranking.plan
        years = plan.reader.aggregate(plan.clause(), {"year": {"terms": {"field": "year", "size": MAX_VALUES}}})
        names = [bucket["key"] for bucket in years["year"]["buckets"]]
        names = [f"{year}-{month:02}" for year in names for month in range(1, 13)] if by_month else names
        counts = {name: _estimate(plan, plan.clause(parse_period(name))) for name in sorted(names)}
        return {name: count for name, count in counts.items() if count}
    window = ranking.window
    unit, length = ("datetime64[M]", 7) if by_month else ("datetime64[Y]", 4)
    first, last = (times.astype("datetime64[s]").astype(unit) for times in (window.first, window.last))
    rows: dict[str, list[int]] = defaultdict(list)
    for period in np.unique(first):
        rows[str(period)] = np.flatnonzero(first == period).tolist()
    for row, stored in window.stored_fields(np.flatnonzero(first != last)):
        for seconds, _id in window.partly_visible.get(row, stored.captures):
            rows[time_of(seconds).isoformat()[:length]].append(row)
    return {name: len(np.unique(window.pages[rows[name]])) for name in sorted(rows)}


def _estimate(plan: QueryPlan, clause: Clause) -> int:
    return round(plan.reader.aggregate(clause, PAGES)["pages"]["value"] or 0)


def _exact_facets(window: MatchWindow) -> dict[str, Counts]:
    """Count pages by facet value. Rows with one profile have the same facets, so only one of them is read."""
    numbers, profiles = np.unique(window.columns["profile"], return_inverse=True)
    examples = np.empty(len(numbers), np.intp)
    examples[profiles] = np.arange(len(profiles))
    having: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, stored in window.stored_fields(examples):
        for name, values in stored.facets().items():
            for value in values if name != "site" else ():
                having[name, value].append(profiles[row])
    partly_by_year: dict[str, list[int]] = defaultdict(list)
    for row, captures in window.partly_visible.items():
        for year in years_of(captures):
            partly_by_year[year].append(row)
    partly = np.fromiter(window.partly_visible, np.intp)
    counts: dict[str, Counts] = {name: {} for name in FACETS} | {"site": dict(_leading_sites(window))}
    for (name, value), chosen in having.items():
        rows = _mask(len(numbers), chosen)[profiles]
        if name == "year":
            rows[partly] = False
            rows[partly_by_year[value]] = True
        if count := np.count_nonzero(_mask(len(window.page_numbers), window.pages[rows])):
            counts[name][value] = int(count)
    return counts


def _mask(size: int, positions: Iterable[int]) -> "np.ndarray[tuple[int], np.dtype[np.bool_]]":
    flags = np.zeros(size, np.bool_)
    flags[np.asarray(positions, np.intp)] = True
    return flags


def _leading_sites(window: MatchWindow) -> Iterator[tuple[str, int]]:
    page_rows = np.empty(len(window.page_numbers), np.intp)
    page_rows[window.pages] = np.arange(len(window.pages))
    _, sites, counts = np.unique(window.columns["site_number"][page_rows], return_inverse=True, return_counts=True)
    examples = np.empty(len(counts), np.intp)
    examples[sites] = page_rows
    leading = np.argsort(-counts, kind="stable")[:MAX_SITES]
    by_row = dict(zip(examples[leading].tolist(), counts[leading].tolist(), strict=True))
    return ((stored.site, by_row[row]) for row, stored in window.stored_fields(examples[leading]))
