"""Search for the command, the pages and the API. A bad query raises `Refusal`, and a dead engine `Unavailable`."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import asdict, dataclass
from enum import StrEnum
from itertools import chain, islice
from typing import TypeVar

from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.bulk import batched
from ingest.exceptions import Refusal
from search.engines.clauses import NOTHING, Clause, all_of, any_of, any_term
from search.engines.interface import ZONES, Count, Sort
from search.query.parser import parse
from search.query.tree import MatchMode
from search.results.counts import Counts, count_of, facet_counts
from search.results.facets import FacetValue, facets_of
from search.results.field_filters import names_items
from search.results.held_addresses import held_address
from search.results.hits import Hit, hits_of
from search.results.leading_hits import RankedPage, ResultOrder
from search.results.planner import Holdings, QueryPlan, plan_for
from search.results.quotations import without_quotation_marks
from search.results.spellcheck import respelled
from search.results.text_clauses import RECORD, without_text

__all__ = ["MAX_LIMIT", "MAX_OFFSET", "FacetValue", "Hit", "ResultPage", "Sort", "all_hits", "search"]

MAX_LIMIT = 10_000
MAX_OFFSET = 100_000
BATCH = 200
TELLING_SIGNS = frozenset("+#/")
"""Without one of these a word is another word, as it is not without a hyphen or a full stop."""

Choice = TypeVar("Choice", bound=StrEnum)


@dataclass(frozen=True, slots=True)
class ResultPage:
    match: MatchMode
    total: int
    """The number of pages, however often each was captured."""
    exact: bool
    """False when `total` and the facets' counts are estimates."""
    hits: list[Hit]
    facets: dict[str, list[FacetValue]]
    folded: int = 0
    """How many of `total` are near-duplicates, which are listed with another hit."""
    with_all_words: int | None = None
    """What `MatchMode.ALL` would find, if that is another reading of the query."""
    loose: bool = False
    """Whether no first hit has a short query's words in one passage or is near it in meaning."""
    suggestion: str | None = None
    """The whole query with its spelling corrected, if only that finds a page with all its words."""
    address: str | None = None
    """The query as a URL, if it is one and has captures."""
    unquoted: bool = False
    """Whether a long sentence's quotation marks were taken as punctuation, because no page has the quoted words."""
    unsigned: tuple[str, ...] = ()
    """The words, such as `C++`, that were found only without their signs."""

    def as_json(self) -> dict[str, object]:
        return {
            "match": self.match,
            "total": self.total,
            "exact": self.exact,
            "folded": self.folded,
            "with_all_words": self.with_all_words,
            "loose": self.loose,
            "hits": [hit.as_json() for hit in self.hits],
            "facets": {name: [asdict(value) for value in values] for name, values in self.facets.items()},
            "suggestion": self.suggestion,
            "address": self.address,
            "unquoted": self.unquoted,
        }


def search(
    query: str,
    policy: Policy,
    *,
    limit: int = 10,
    offset: int = 0,
    sort: str = Sort.RELEVANCE,
    match: str = MatchMode.ALL,
    items: bool = False,
) -> ResultPage:
    """Search the archive and, with `items` or when the query names them, the items of outside collections."""
    if not 0 <= limit <= MAX_LIMIT:
        raise Refusal(_("The limit must be from 0 to %(limit)d. An export has all hits.") % {"limit": MAX_LIMIT})
    if not 0 <= offset <= MAX_OFFSET:
        raise Refusal(_("Paging reaches the first %(limit)d hits. An export has all.") % {"limit": MAX_OFFSET})
    order, mode = _sort(sort), _mode(match)
    plan, typed = _plan(query, policy, mode, items), parse(query, mode)
    address = typed.address
    captured = held_address(address, policy) if address else None
    if plan is None:
        return ResultPage(mode, 0, True, [], facets_of({}, policy), address=captured)
    clause, with_all_words = plan.clause(), plan.strict
    # The counts ask only the engine, so it works on them while the hits are ranked and read.
    with ThreadPoolExecutor(1) as thread:
        counted = thread.submit(copy_context().run, _counts, plan, clause)
        pages = ResultOrder(plan, order)
        hits = list(_hits(plan, pages.stretch(limit, offset), order))
        strict = count_of(plan.reader, with_all_words).pages if with_all_words else None
    total, facets = counted.result()
    unquoted = plan.query != typed
    has_every_word = total.pages if strict is None else strict
    return ResultPage(
        mode,
        total.pages,
        total.entries <= plan.reader.exact_up_to,
        hits=hits,
        facets=facets_of(facets, policy),
        folded=pages.folded,
        with_all_words=0 if unquoted else strict,
        loose=bool(total.entries and pages.fits_loosely),
        suggestion=None if has_every_word or address or unquoted else _suggestion(query, plan),
        address=captured,
        unquoted=unquoted,
        unsigned=_unsigned(plan) if total.entries and not address else (),
    )


def all_hits(
    query: str, policy: Policy, *, sort: str = Sort.RELEVANCE, match: str = MatchMode.ALL, items: bool = False
) -> Iterator[Hit]:
    """Iterate over all hits, in the screen's order. A bad query or an outage is refused at the call.

    Writes to the index meanwhile lose none. If the rest cannot be read, it raises `Unavailable`.
    """
    order, plan = _sort(sort), _plan(query, policy, _mode(match), items)
    hits = _hits(plan, ResultOrder(plan, order).all(), order) if plan else iter(())
    return chain(list(islice(hits, 1)), hits)


def _counts(plan: QueryPlan, clause: Clause) -> tuple[Count, dict[str, Counts]]:
    total = count_of(plan.reader, clause)
    return total, facet_counts(plan, total)


def _plan(query: str, policy: Policy, mode: MatchMode, items: bool) -> QueryPlan | None:
    has_items = (items or names_items(parse(query, mode))) and policy.collections().filter(outside=True).exists()
    holdings = Holdings.PAGES | Holdings.ITEMS if has_items else Holdings.PAGES
    plan = plan_for(query, policy, mode=mode, holdings=holdings)
    sentence = without_quotation_marks(query) if mode is MatchMode.BEST else None
    if plan and sentence and not plan.reader.count(plan.clause()):
        return plan_for(sentence, policy, mode=mode, holdings=holdings)
    return plan


def _hits(plan: QueryPlan, pages: Iterable[RankedPage], sort: Sort) -> Iterator[Hit]:
    for batch in batched(pages, BATCH):
        yield from hits_of(plan, batch, sort)


def _unsigned(plan: QueryPlan) -> tuple[str, ...]:
    def is_written(literal: str) -> bool:
        in_text, in_record = (any_of(any_term(f"{zone}_forms", [literal]) for zone in own) for own in (ZONES, RECORD))
        in_record = all_of([plan.in_record, without_text(in_record)]) if plan.in_record else NOTHING
        return bool(plan.reader.count(plan.matching(all_of([plan.in_text, in_text]), in_record, plan.period)))

    literals = {text.text: words[-1].literal for text, words in plan.sought.items() if words and text.plain}
    return tuple(text for text, literal in literals.items() if TELLING_SIGNS & set(literal) and not is_written(literal))


def _sort(name: str) -> Sort:
    return _choice(Sort, name, _("Hits can be sorted by: %(names)s."))


def _mode(name: str) -> MatchMode:
    return _choice(MatchMode, name, _("The match must be one of: %(names)s."))


def _choice(choices: type[Choice], name: str, refusal: str) -> Choice:
    try:
        return choices(name)
    except ValueError:
        raise Refusal(refusal % {"names": ", ".join(choices)}) from None


def _suggestion(query: str, plan: QueryPlan) -> str | None:
    corrected = respelled(query, plan)
    better = corrected and plan_for(corrected, plan.access_filter.policy, holdings=plan.holdings)
    return corrected if better and better.reader.count(better.clause()) else None
