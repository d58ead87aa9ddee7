"""Scopes: the pages that a query selects for a study or a bulk action. A scope holds each readable URL once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest, nsmallest

from ingest.access import Policy
from ingest.bulk import batched
from search.engines.clauses import EVERYTHING, Term, any_of
from search.engines.interface import Embedding, Match, Sort
from search.results.counts import count_of, page_sample, period_counts
from search.results.nearest_pages import nearest_entries
from search.results.planner import QueryPlan, plan_for
from search.results.ranking import all_pages, ranked_pages

MAX_LEMMAS = 200
BATCH = 5_000
SAMPLE_MARGIN = 1.1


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

    With `sample`, a scope larger than `limit` gives a random sample, the same one each time.
    """
    plan = plan_for(query, policy, readable=True)
    if plan is None:
        return []
    if limit is None:
        return _readable(plan, list(all_pages(plan, Sort.RELEVANCE)))
    return _readable(plan, _sample(plan, limit) if sample else ranked_pages(plan, Sort.RELEVANCE, limit))


def _sample(plan: QueryPlan, size: int) -> list[Match]:
    """Return the `size` pages with the lowest hashes, the best matches first. Few other pages are read."""
    share = (size * SAMPLE_MARGIN + 10) / max(1, count_of(plan.reader, plan.clause()).pages)
    while True:
        pages = list(all_pages(plan.narrowed(page_sample(share)), Sort.RELEVANCE))
        if len(pages) >= size or share >= 1:
            lowest = set(nsmallest(size, (match.stored.page for match in pages)))
            return [match for match in pages if match.stored.page in lowest]
        share *= 2


def size_of(query: str, policy: Policy, *, readable: bool = True) -> ScopeSize:
    """Count the matching pages. Without `readable`, those that match by their record alone count too, as in search."""
    plan = plan_for(query, policy, readable=readable)
    if plan is None:
        return ScopeSize(0, True)
    total = count_of(plan.reader, plan.clause())
    return ScopeSize(total.pages, total.entries <= plan.reader.exact_up_to)


def timeline_of(query: str, policy: Policy, *, by_month: bool = False, published: bool = False) -> ScopeTimeline:
    """Count the matching pages in each year or month of capture, in UTC, or of publication."""
    plan = plan_for(query, policy, readable=True)
    if plan is None:
        return ScopeTimeline({}, True)
    total = count_of(plan.reader, plan.clause())
    pages = period_counts(plan, total, by_month=by_month, published=published)
    return ScopeTimeline(pages, total.entries <= plan.reader.exact_up_to)


def candidates(
    lemmas: Mapping[str, float], policy: Policy, limit: int, *, scope: str = "", outside: bool = False
) -> list[str]:
    """Return the ids of the documents whose main text best matches the weighted lemmas by BM25, the best first.

    With `outside`, search the items of outside collections instead.
    """
    plan = plan_for(scope, policy, readable=True)
    if plan is None or limit < 1:
        return []
    heaviest = nlargest(MAX_LEMMAS, (item for item in lemmas.items() if item[1] > 0), key=lambda item: item[1])
    terms = any_of(Term("main", lemma, float(weight / heaviest[0][1])) for lemma, weight in heaviest)
    return _readable(plan, ranked_pages(plan.requiring(terms, outside=outside), Sort.RELEVANCE, limit))


def nearest_documents(
    embedding: Embedding, policy: Policy, limit: int, floor: float, *, outside: bool = False
) -> list[str]:
    """Return the ids of the readable documents nearest to a vector, one for each URL, the nearest first."""
    plan = plan_for("", policy, readable=True)
    if plan is None:
        return []
    clause = plan.requiring(EVERYTHING, outside=outside).clause()
    pages: dict[int, Match] = {}
    for match in nearest_entries(plan.reader, embedding, clause, limit, floor):
        pages.setdefault(match.stored.page, match)
    return _readable(plan, list(pages.values()))


def _readable(plan: QueryPlan, pages: Sequence[Match]) -> list[str]:
    """Return the pages' document ids, with access checked again in the database, because the index may lag."""
    found = []
    for part in batched(pages, BATCH):
        ids = [match.stored.document for match in part]
        policy = plan.access_filter.policy.about([match.stored.key for match in part])
        allowed = set(policy.documents(readable=True).filter(id__in=ids).values_list("id", flat=True))
        found += [document_id for document_id in ids if document_id in allowed]
    return found
