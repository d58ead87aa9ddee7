"""Search for the command, the pages and the API. A bad query raises `Refusal`, and a dead engine `Unavailable`."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain, islice

from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.lookup import captures_of
from ingest.bulk import batched
from ingest.exceptions import Refusal
from ingest.warc.urls import url_key
from search.engines.interface import Match, Sort
from search.query.parser import parse
from search.results.counts import count_of, facet_counts
from search.results.facets import FacetValue, facets_of
from search.results.hits import Hit, hits_of
from search.results.planner import QueryPlan, plan_for
from search.results.ranking import all_pages, ranked_pages
from search.results.spellcheck import RARE, respelled

__all__ = ["MAX_LIMIT", "MAX_OFFSET", "FacetValue", "Hit", "ResultPage", "Sort", "all_hits", "search"]

MAX_LIMIT = 10_000
MAX_OFFSET = 100_000
BATCH = 200


@dataclass(frozen=True, slots=True)
class ResultPage:
    total: int
    """The number of pages, however often each was captured."""
    exact: bool
    """False when `total` and the facets' counts are estimates."""
    hits: list[Hit]
    facets: dict[str, list[FacetValue]]
    suggestion: str | None = None
    """The whole query with its spelling corrected, if that finds more."""
    address: str | None = None
    """The query as a URL, if it is one and has captures."""

    def as_json(self) -> dict[str, object]:
        return {
            "total": self.total,
            "exact": self.exact,
            "hits": [hit.as_json() for hit in self.hits],
            "facets": {name: [asdict(value) for value in values] for name, values in self.facets.items()},
            "suggestion": self.suggestion,
            "address": self.address,
        }


def search(query: str, policy: Policy, *, limit: int = 10, offset: int = 0, sort: str = Sort.RELEVANCE) -> ResultPage:
    if not 0 <= limit <= MAX_LIMIT:
        raise Refusal(_("The limit must be from 0 to %(limit)d. An export has all hits.") % {"limit": MAX_LIMIT})
    if not 0 <= offset <= MAX_OFFSET:
        raise Refusal(_("Paging reaches the first %(limit)d hits. An export has all.") % {"limit": MAX_OFFSET})
    order, plan = _sort(sort), plan_for(query, policy)
    address = parse(query).address
    captured = address if address and _is_captured(address, policy) else None
    if plan is None:
        return ResultPage(0, True, [], facets_of({}, policy), address=captured)
    total = count_of(plan.reader, plan.clause())
    hits = list(_hits(plan, ranked_pages(plan, order, limit, offset), order)) if total.entries > offset else []
    facets = facets_of(facet_counts(plan, total), policy)
    suggestion = _suggestion(query, plan, total.entries) if total.pages <= RARE and not address else None
    return ResultPage(total.pages, total.entries <= plan.reader.exact_up_to, hits, facets, suggestion, captured)


def all_hits(query: str, policy: Policy, *, sort: str = Sort.RELEVANCE) -> Iterator[Hit]:
    """Iterate over all hits, in the screen's order. A bad query or an outage is refused at the call.

    Writes to the index meanwhile change nothing. If the rest cannot be read, it raises `Unavailable`.
    """
    order, plan = _sort(sort), plan_for(query, policy)
    hits = _hits(plan, all_pages(plan, order), order) if plan else iter(())
    return chain(list(islice(hits, 1)), hits)


def _hits(plan: QueryPlan, pages: Iterable[Match], sort: Sort) -> Iterator[Hit]:
    for batch in batched(pages, BATCH):
        yield from hits_of(plan, batch, sort)


def _is_captured(address: str, policy: Policy) -> bool:
    return captures_of(address, policy.about([url_key(address)]).captures()).exists()


def _sort(name: str) -> Sort:
    try:
        return Sort(name)
    except ValueError:
        raise Refusal(_("Hits can be sorted by: %(names)s.") % {"names": ", ".join(Sort)}) from None


def _suggestion(query: str, plan: QueryPlan, entries: int) -> str | None:
    corrected = respelled(query, plan)
    corrected_plan = plan_for(corrected, plan.access_filter.policy) if corrected else None
    return corrected if corrected_plan and corrected_plan.reader.count(corrected_plan.clause()) > entries else None
