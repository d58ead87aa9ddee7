"""Scopes: the pages that a query selects for a study or a bulk action. A scope holds each readable URL once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

from ingest.access import Policy
from ingest.bulk import batched
from search.engines.clauses import Term, any_of
from search.engines.interface import Sort
from search.indexing.stored_fields import stored_fields_of
from search.results.counts import period_counts, total_of
from search.results.planner import QueryPlan, plan_for
from search.results.ranking import MatchWindow, RankedPage, Ranking

MAX_LEMMAS = 200
BATCH = 5_000
ENTRIES_PER_CANDIDATE = 4
"""Extra entries are fetched, because several of the best may be versions of one URL."""


@dataclass(frozen=True, slots=True)
class ScopeSize:
    pages: int
    exact: bool


@dataclass(frozen=True, slots=True)
class ScopeTimeline:
    pages: dict[str, int]
    """By `2019` or `2019-12`, in order, without the periods that have none."""
    exact: bool


def documents_in(query: str, policy: Policy, limit: int | None = None, *, sample: bool = False) -> list[str]:
    """Return the id of each URL's best matching version, or else of its newest, the best matches first.

    With `sample`, a scope larger than `limit` gives a repeatable sample, spread evenly over the whole scope.
    """
    plan = plan_for(query, policy, readable=True)
    if plan is None:
        return []
    pages = list(Ranking(plan, Sort.RELEVANCE).pages(None if sample else limit))
    if limit is not None and len(pages) > limit:
        pages = [pages[at * len(pages) // limit] for at in range(limit)]
    return _readable(plan, pages)


def size_of(query: str, policy: Policy, *, readable: bool = True) -> ScopeSize:
    """Count the matching pages. Without `readable`, those that match by their record alone count too, as in search."""
    plan = plan_for(query, policy, readable=readable)
    if plan is None:
        return ScopeSize(0, True)
    ranking = Ranking(plan, Sort.NEWEST)
    return ScopeSize(total_of(ranking), ranking.exact)


def timeline_of(query: str, policy: Policy, *, by_month: bool = False) -> ScopeTimeline:
    """Count the matching pages in each year or month of capture, in UTC."""
    plan = plan_for(query, policy, readable=True)
    if plan is None:
        return ScopeTimeline({}, True)
    ranking = Ranking(plan, Sort.NEWEST)
    return ScopeTimeline(period_counts(ranking, by_month=by_month), ranking.exact)


def candidates(
    lemmas: Mapping[str, float], policy: Policy, limit: int, *, scope: str = "", outside: bool = False
) -> list[str]:
    """Return the ids of the documents whose main text best matches the weighted lemmas by BM25, the best first.

    With `outside`, search the items of outside collections instead, which no other search finds.
    """
    plan = plan_for(scope, policy, readable=True)
    if plan is None or limit < 1:
        return []
    heaviest = nlargest(MAX_LEMMAS, (item for item in lemmas.items() if item[1] > 0), key=lambda item: item[1])
    terms = any_of(Term("main", lemma, float(weight / heaviest[0][1])) for lemma, weight in heaviest)
    window = MatchWindow(plan.requiring(terms, outside=outside), Sort.RELEVANCE, limit * ENTRIES_PER_CANDIDATE)
    return _readable(window.plan, [window.ranked(row) for row in window.best_rows(limit)[:limit]])


def _readable(plan: QueryPlan, pages: Sequence[RankedPage]) -> list[str]:
    """Return the pages' document ids, with access checked again in the database, because the index may lag."""
    found = []
    for part in batched(pages, BATCH):
        stored_fields = stored_fields_of(plan.reader, [page.reference for page in part])
        ids = [stored.document for stored in stored_fields if stored]
        policy = plan.access_filter.policy.about([stored.key for stored in stored_fields if stored])
        allowed = set(policy.documents(readable=True).filter(id__in=ids).values_list("id", flat=True))
        found += [document_id for document_id in ids if document_id in allowed]
    return found
