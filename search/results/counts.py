"""Counts of pages, not of entries.

Up to the engine's limit they are exact. Beyond it, entries are still counted exactly, and a sample of whole pages says
how many entries a page has. Each facet value has a sample of its own size, so a rare value is still counted exactly.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from search.engines.clauses import EVERYTHING, NOTHING, Clause, Range, all_of, any_of, any_term
from search.engines.interface import FACETS, Count, IndexReader, Sort
from search.engines.stored_fields import LAST_HASH, StoredFields
from search.query.periods import Period
from search.query.publication import parse_range
from search.results.planner import QueryPlan

SAMPLE = 1_000
"""Past the engine's limit, the most entries that are read for one value."""
THINNING = 8
"""Each sample is this much thinner than the one before. Values with the same thinning share a request."""
LEADING_SITES = 30

Counts = dict[str, int]


def count_of(reader: IndexReader, clause: Clause) -> Count:
    entries = reader.count(clause)
    if entries <= reader.exact_up_to:
        return reader.count_pages(clause) if entries > 1 else Count(entries, entries)
    sample = all_of([clause, page_sample(min(reader.exact_up_to, 3 * SAMPLE) / entries)])
    return Count(entries, _scaled(entries, reader.count_pages(sample)))


def page_sample(share: float) -> Clause:
    """Match all the entries of a share of the pages. A smaller share's pages are among a larger one's."""
    return Range("page", 0, int(LAST_HASH * share)) if share < 1 else EVERYTHING


def facet_counts(plan: QueryPlan, total: Count, facets: Sequence[str] = FACETS) -> dict[str, Counts]:
    if not total.entries:
        return {name: {} for name in facets}
    if total.entries <= plan.reader.exact_up_to:
        counted = plan.reader.pages_by_value(plan.clause(), dict.fromkeys(facets, ()))
        counts = {name: {value: _within(count, total) for value, count in counted[name].items()} for name in facets}
    else:
        counts = _sampled_facets(plan.reader, plan.clause(), total, facets)
    if "year" in counts:
        counts["year"] = _visible(plan, {year: (Period.year(int(year)), n) for year, n in counts["year"].items()})
    if "udc" in counts:
        counts["udc"] = _without_closed_suggestions(plan, total, counts["udc"])
    return counts


def period_counts(plan: QueryPlan, total: Count, *, by_month: bool, published: bool) -> Counts:
    """Count pages by `2019` or `2019-12`, of capture or of publication. A page counts once in each of its periods."""
    facet = "published" if published else "year"
    years = dict(sorted(facet_counts(plan, total, [facet])[facet].items()))
    if not by_month:
        return years
    counts: Counts = {}
    for year in years:
        months = {f"{year}-{month:02}": Period.month(int(year), month) for month in range(1, 13)}
        in_year = all_of([plan.clause(), any_term(facet, [year])])
        if published:
            ranges = [Range("published_on", *parse_range(month)) for month in months]
            pages = _pages_by_range(plan.reader, in_year, ranges)
            counts |= {month: count for month, count in zip(months, pages, strict=True) if count}
        else:
            ranges = [Range("time", period.first, period.last) for period in months.values()]
            pages = _pages_by_range(plan.reader, in_year, ranges)
            counted = dict(zip(months, zip(months.values(), pages, strict=True), strict=True))
            counts |= _visible(plan, counted, estimated=total.entries > plan.reader.exact_up_to)
    return counts


def _pages_by_range(reader: IndexReader, clause: Clause, ranges: list[Range]) -> list[int]:
    entries = reader.count(clause)
    sample = all_of([clause, page_sample(reader.exact_up_to / max(1, entries))])
    scale = 1 if entries <= reader.exact_up_to else entries / max(1, reader.count(sample))
    return [round(count * scale) for count in reader.pages_by_range(sample, ranges)]


def _within(count: Count, total: Count) -> int:
    """Hold a server's count of distinct pages, which may be one off, to what the exact total allows."""
    return min(total.pages, max(count.pages, count.entries - (total.entries - total.pages)))


def _scaled(entries: int, sample: Count) -> int:
    return max(1, round(entries * sample.pages / sample.entries)) if sample.entries else 1


def _sampled_facets(reader: IndexReader, clause: Clause, total: Count, facets: Sequence[str]) -> dict[str, Counts]:
    entries = reader.entries_by_value(clause, facets)
    if "site" in entries:
        entries["site"] = dict(sorted(entries["site"].items(), key=lambda pair: (-pair[1], pair[0]))[:LEADING_SITES])
    counts: dict[str, Counts] = {name: {} for name in facets}
    by_thinning: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in facets:
        for value, count in entries[name].items():
            if count == total.entries:
                counts[name][value] = total.pages
            else:
                by_thinning[_thinning(count)][name].append(value)
    for thinning, values in by_thinning.items():
        having = any_of(any_term(name, own) for name, own in values.items())
        sampled = reader.pages_by_value(all_of([clause, having, page_sample(1 / thinning)]), values)
        for name, own in values.items():
            for value in own:
                sample = sampled[name].get(value, Count(0, 0))
                count = sample.pages if thinning == 1 else _scaled(entries[name][value], sample)
                counts[name][value] = min(count, total.pages)
    return counts


def _thinning(entries: int) -> int:
    thinning = 1
    while entries > SAMPLE * thinning:
        thinning *= THINNING
    return thinning


def _visible(plan: QueryPlan, counted: dict[str, tuple[Period, int]], *, estimated: bool = False) -> Counts:
    """Correct the periods in which the query's dates or a rule may hide a capture of a matching entry."""
    trusted = plan.period & Period(last=plan.access_filter.open_until)
    periods = {name: period for name, (period, count) in counted.items() if count}
    hidden = _hidden_pages(plan, {name: period for name, period in periods.items() if period & trusted == period})
    counts = {}
    for name, period in periods.items():
        if period & trusted != period or (estimated and hidden[name]):
            counts[name] = count_of(plan.reader, plan.clause(period)).pages if period & plan.period else 0
        else:
            counts[name] = counted[name][1] - hidden[name]
    return {name: count for name, count in counts.items() if count > 0}


def _hidden_pages(plan: QueryPlan, periods: dict[str, Period]) -> Counter[str]:
    """Count the matching pages that the engine finds in each period by hidden captures alone."""
    names = sorted(periods, key=lambda name: periods[name].first)
    starts = [periods[name].first for name in names]

    def periods_of(captures: Sequence[tuple[int, str]]) -> set[str]:
        places = ((seconds, bisect_right(starts, seconds) - 1) for seconds, _id in captures)
        return {names[at] for seconds, at in places if at >= 0 and seconds <= periods[names[at]].last}

    def shown(stored: StoredFields) -> set[str]:
        return periods_of(plan.access_filter.visible_captures(stored, plan.period)[0])

    partial = plan.access_filter.partly_visible
    doubtful = {stored.resource for stored in partial if shown(stored) != periods_of(stored.captures)}
    found: set[tuple[str, str]] = set()
    visible: set[tuple[str, str]] = set()
    # Another version of the page may have a visible capture in the same period.
    versions = all_of([plan.clause(), any_term("resource", doubtful)])
    for stored, _score in plan.reader.entries(versions, Sort.NEWEST) if doubtful else ():
        found.update((name, stored.resource) for name in periods_of(stored.captures))
        visible.update((name, stored.resource) for name in shown(stored))
    return Counter(name for name, _resource in found - visible)


def _without_closed_suggestions(plan: QueryPlan, total: Count, classes: Counts) -> Counts:
    """Count the classes again if a match's text may be closed, since only an approved class shows for those."""
    if plan.in_record is None or not classes:
        return classes
    counts = facet_counts(replace(plan, in_record=None), total, ["udc"])["udc"]
    approved = replace(plan, in_text=NOTHING, in_record=all_of([plan.in_record, any_term("udc_approved", classes)]))
    for digit in plan.reader.entries_by_value(approved.clause(), ["udc"])["udc"].keys() & classes.keys():
        in_text = all_of([plan.in_text, any_term("udc", [digit])])
        in_record = all_of([plan.in_record, any_term("udc_approved", [digit])])
        counts[digit] = count_of(plan.reader, replace(plan, in_text=in_text, in_record=in_record).clause()).pages
    return {digit: count for digit, count in counts.items() if count}
