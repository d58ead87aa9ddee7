"""A query as the scope of a study or of a bulk action. Only what the viewer can read is in it, each URL once."""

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
"""Versions of one URL take places among the best entries, so more of them are fetched."""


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
    """For each URL the id of its best matching version, or of its newest; the best matches first.

    With `sample`, a scope larger than `limit` gives pages spread evenly over all of it, the same ones each time.
    """
    plan = plan_for(query, policy, readable=True)
    if plan is None:
        return []
    pages = list(Ranking(plan, Sort.RELEVANCE).pages(None if sample else limit))
    if limit is not None and len(pages) > limit:
        pages = [pages[at * len(pages) // limit] for at in range(limit)]
    return _readable(plan, pages)


def size_of(query: str, policy: Policy) -> ScopeSize:
    plan = plan_for(query, policy, readable=True)
    if plan is None:
        return ScopeSize(0, True)
    ranking = Ranking(plan, Sort.NEWEST)
    return ScopeSize(total_of(ranking), ranking.exact)


def timeline_of(query: str, policy: Policy, *, by_month: bool = False) -> ScopeTimeline:
    """How many pages match in each year or month of capture, in UTC."""
    plan = plan_for(query, policy, readable=True)
    if plan is None:
        return ScopeTimeline({}, True)
    ranking = Ranking(plan, Sort.NEWEST)
    return ScopeTimeline(period_counts(ranking, by_month=by_month), ranking.exact)


def candidates(
    lemmas: Mapping[str, float], policy: Policy, limit: int, *, scope: str = "", outside: bool = False
) -> list[str]:
    """Ids of the documents whose main text has most of these weighted lemmas, by BM25, the best first.

    With `outside` they are items of outside collections, which no other search finds.
    """
    plan = plan_for(scope, policy, readable=True)
    if plan is None or limit < 1:
        return []
    heaviest = nlargest(MAX_LEMMAS, (one for one in lemmas.items() if one[1] > 0), key=lambda one: one[1])
    terms = any_of(Term("main", lemma, float(weight / heaviest[0][1])) for lemma, weight in heaviest)
    window = MatchWindow(plan.requiring(terms, outside=outside), Sort.RELEVANCE, limit * ENTRIES_PER_CANDIDATE)
    return _readable(window.plan, [window.ranked(row) for row in window.best_rows(limit)[:limit]])


def _readable(plan: QueryPlan, pages: Sequence[RankedPage]) -> list[str]:
    """The database has the last word, since the index may lag behind it."""
    found = []
    for part in batched(pages, BATCH):
        cards = stored_fields_of(plan.reader, [page.reference for page in part])
        ids = [card.document for card in cards if card]
        policy = plan.access_filter.policy.about([card.key for card in cards if card])
        still = set(policy.documents(readable=True).filter(id__in=ids).values_list("id", flat=True))
        found += [one for one in ids if one in still]
    return found
