"""The order of the results: the leading hits are scored again, folded and spread over sites, and the rest follow."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ingest.warc.urls import resource_id
from search.engines.clauses import Clause, all_of, any_of, any_term
from search.engines.interface import Match, Sort
from search.engines.stored_fields import StoredFields
from search.query.addresses import readings_of
from search.query.tree import MatchMode
from search.results.best_match import FEW_WORDS
from search.results.blending import blended
from search.results.close_fit import fits_loosely
from search.results.home_pages import home_page_named
from search.results.near_duplicates import originals_of
from search.results.nearest_pages import NEAREST
from search.results.page_texts import PageText, texts_of
from search.results.planner import QueryPlan
from search.results.ranking import all_pages, ranked_pages
from search.results.rescoring import rescored

LEADING = 50
MAX_ROUNDS = 4
"""More hits are fetched, up to this often, while copies or one site leave the first page short."""
FIRST_PAGE = 10
FROM_ONE_SITE, MOST_FROM_ONE_SITE = 3, 8
NEARLY_AS_GOOD = 0.8
"""After `FROM_ONE_SITE` hits, a site gives way to another's page with all the words or with this share of the score."""
EVERY_WORD_BONUS, HOME_PAGE_BONUS = 0.25, 2.0
POINTS = 10


@dataclass(frozen=True, slots=True)
class RankedPage:
    stored: StoredFields
    score: float
    copies: tuple[StoredFields, ...] = ()
    """The near-duplicates that are folded into it."""
    more_on_site: bool = False
    """Whether it is the last of its site on the first page, and others of that site gave way."""
    has_every_word: bool = False


class ResultOrder:
    """One search's pages, in the order of the screen and of an export."""

    def __init__(self, plan: QueryPlan, sort: Sort) -> None:
        self.plan, self.sort = plan, sort
        self.leading: list[RankedPage] = []
        self.rest: QueryPlan | None = plan
        self.fits_loosely = False
        if sort is Sort.RELEVANCE and _is_rescored(plan):
            self.leading, is_whole, texts = _leading(plan)
            first = self.leading[:FIRST_PAGE]
            complete = [page.stored for page in first if page.has_every_word]
            self.fits_loosely = fits_loosely(plan, [page.stored for page in first], complete, texts)
            taken = [own for page in self.leading for own in (page.stored, *page.copies)]
            self.rest = None if is_whole else plan.narrowed(_without(taken))

    @property
    def folded(self) -> int:
        return sum(len(page.copies) for page in self.leading)

    def stretch(self, limit: int, offset: int) -> list[RankedPage]:
        pages = self.leading[offset : offset + limit]
        if self.rest and len(pages) < limit:
            later = ranked_pages(self.rest, self.sort, limit - len(pages), max(0, offset - len(self.leading)))
            pages += [RankedPage(*match) for match in later]
        return pages

    def all(self) -> Iterator[RankedPage]:
        yield from self.leading
        if self.rest:
            yield from (RankedPage(*match) for match in all_pages(self.rest, self.sort))


def _is_rescored(plan: QueryPlan) -> bool:
    return bool(plan.meaning) or (len(plan.words) > (plan.mode is MatchMode.ALL) and plan.is_scored)


def _without(pages: Sequence[StoredFields], sites: Sequence[str] = ()) -> Clause:
    return all_of([], without=[any_term("resource", (page.resource for page in pages)), any_term("site", sites)])


def _leading(plan: QueryPlan) -> tuple[list[RankedPage], bool, dict[str, PageText]]:
    """Return the leading pages in order, whether they are all that match, and their texts."""
    matches = ranked_pages(plan, Sort.RELEVANCE, LEADING)
    is_whole, floor = len(matches) < LEADING, matches[-1].score if matches else 0
    if plan.query.address:
        matches += _more(plan.narrowed(_addressed(plan)), matches, 1)
    if plan.meaning and plan.meaning.entries and not is_whole:
        matches += _more(plan.narrowed(any_term("entry", plan.meaning.entries)), matches, NEAREST)
    texts = texts_of(plan, matches)
    pages = _scored(plan, matches, texts)
    if plan.mode is MatchMode.BEST:
        pages = _folded(pages, texts)
        for _round in range(0 if is_whole else MAX_ROUNDS):
            sites = Counter(page.stored.site for page in pages)
            full = [site for site, count in sites.items() if count > MOST_FROM_ONE_SITE]
            if sum(min(count, FROM_ONE_SITE if site in full else count) for site, count in sites.items()) >= FIRST_PAGE:
                break
            if not (more := _more(plan, matches, FIRST_PAGE if full else LEADING, full)):
                break
            matches, texts = matches + more, texts | texts_of(plan, more)
            pages = _folded(_scored(plan, matches, texts), texts)
        pages = _spread(pages)
    # Scores fall with the order, and stay above those of the rest.
    scores = sorted((floor + POINTS * page.score for page in pages), reverse=True)
    return [replace(page, score=score) for page, score in zip(pages, scores, strict=True)], is_whole, texts


def _more(plan: QueryPlan, known: Sequence[Match], limit: int, sites: Sequence[str] = ()) -> list[Match]:
    more = ranked_pages(plan.narrowed(_without([match.stored for match in known], sites)), Sort.RELEVANCE, limit)
    return [match for match in more if not match.stored.placeholder]


def _addressed(plan: QueryPlan) -> Clause:
    return any_term("resource", map(resource_id, readings_of(plan.query.address)))


def _scored(plan: QueryPlan, matches: Sequence[Match], texts: dict[str, PageText]) -> list[RankedPage]:
    if not matches:
        return []
    is_short = len(plan.sought) <= FEW_WORDS
    named = _addressed(plan) if plan.query.address else home_page_named(plan.sought) if is_short else any_of(())
    every = all_of(plan.having(plan.optional, [match.stored for match in matches]))
    homes, complete = plan.reader.pages_matching([match.stored.entry for match in matches], [named, every])
    by_words = zip(matches, rescored(plan, matches, texts), strict=True)
    scores = [score + EVERY_WORD_BONUS * (match.stored.page in complete) for match, score in by_words]
    pages = [
        RankedPage(stored, score, has_every_word=stored.page in complete)
        for (stored, _score), score in zip(matches, blended(plan, matches, texts, scores), strict=True)
    ]
    # Of several home pages, such as a site's and its subdomains', only the one that fits best is lifted.
    home = max((page for page in pages if page.stored.page in homes), key=lambda page: page.score, default=None)
    pages = [replace(page, score=page.score + HOME_PAGE_BONUS) if page is home else page for page in pages]
    return sorted(pages, key=lambda page: (page.stored.placeholder, -round(page.score, 4)))


def _folded(pages: Sequence[RankedPage], texts: dict[str, PageText]) -> list[RankedPage]:
    originals = originals_of([texts.get(page.stored.document) for page in pages])
    return [
        replace(page, copies=tuple(pages[copy].stored for copy, original in originals.items() if original == at))
        for at, page in enumerate(pages)
        if at not in originals
    ]


def _spread(pages: Sequence[RankedPage]) -> list[RankedPage]:
    """Choose the first page's hits, so that one site fills it only if no other has anything."""
    first: list[RankedPage] = []
    waiting = list(pages)
    shown: Counter[str] = Counter()
    gave_way = set()
    while waiting and len(first) < FIRST_PAGE:
        best = chosen = waiting[0]
        if shown[best.stored.site] >= FROM_ONE_SITE:
            must = shown[best.stored.site] >= MOST_FROM_ONE_SITE
            others = (
                page for page in waiting if shown[page.stored.site] < FROM_ONE_SITE and not page.stored.placeholder
            )
            fitting = (
                page for page in others if must or page.has_every_word or page.score >= NEARLY_AS_GOOD * best.score
            )
            chosen = next(fitting, best)
        if chosen is not best:
            gave_way.add(best.stored.site)
        waiting.remove(chosen)
        first.append(chosen)
        shown[chosen.stored.site] += 1
    last = {page.stored.site: page for page in first if page.stored.site in gave_way}
    return [replace(page, more_on_site=True) if page in last.values() else page for page in first] + waiting
