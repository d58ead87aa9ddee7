"""The share of a scope's pages whose main text uses a word, in each year or month of capture or of publication."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.words import split
from search.query.builder import narrowed, term
from search.query.tokeniser import cleaned
from search.results.scopes import timeline_of
from search.studies.corpus import Corpus

MAX_WORDS = 5


class TrendStep(StrEnum):
    YEAR = "year"
    MONTH = "month"


class TrendAxis(StrEnum):
    CAPTURED = "captured"
    PUBLISHED = "published"


@dataclass(frozen=True, slots=True)
class TrendPoint:
    period: str
    pages: int
    total: int
    share: float
    query: str
    """The search that finds these pages."""


@dataclass(frozen=True, slots=True)
class Trend:
    word: str
    points: list[TrendPoint]


@dataclass(frozen=True, slots=True)
class Trends:
    trends: list[Trend]
    exact: bool

    def table(self) -> Iterator[Sequence[object]]:
        yield "word", "period", "pages", "total", "share"
        for trend in self.trends:
            yield from ((trend.word, point.period, point.pages, point.total, point.share) for point in trend.points)


def trends_of(
    corpus: Corpus, scope: str, words: Sequence[str], by: str = TrendStep.YEAR, axis: str = TrendAxis.CAPTURED
) -> Trends:
    """Return the trend of each word or phrase. Periods in which the scope has no pages are left out."""
    words = list(dict.fromkeys(word for word in map(cleaned, words) if split(word)))
    if not 1 <= len(words) <= MAX_WORDS:
        raise Refusal(_("Give from one to %(limit)d words, with commas between them.") % {"limit": MAX_WORDS})
    corpus.planned += len(words)
    scope = corpus.query_for(scope)
    timeline = partial(timeline_of, by_month=by == TrendStep.MONTH, published=axis == TrendAxis.PUBLISHED)
    dated = "published:{0}" if axis == TrendAxis.PUBLISHED else "from:{0} to:{0}"
    whole = timeline(scope, corpus.policy)
    trends = []
    for word in words:
        query = narrowed(scope, term("text", word))
        using = timeline(query, corpus.policy).pages
        points = [
            TrendPoint(period, pages, total, round(pages / total, 6), f"{query} {dated.format(period)}")
            for period, total in whole.pages.items()
            for pages in [min(using.get(period, 0), total)]
        ]
        trends.append(Trend(word, points))
        corpus.advance(1)
    return Trends(trends, whole.exact)
