"""Each study's chart, and whatever else its page shows beside the result."""

from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.translation import gettext as _

from ingest.warc.urls import readable_host
from portal.common.charts import Point, Series, bars, lines
from portal.reading.search_paths import search_path
from search.studies.changes import KEPT, CaptureDiff
from search.studies.clusters import Clusters
from search.studies.comparison import Comparison
from search.studies.concordance import Concordance
from search.studies.similar_pages import SimilarPages
from search.studies.sites import RelatedSites, SiteTable
from search.studies.trends import Trends
from search.studies.vocabulary import ScopeVocabulary

BARS = 20
LONGEST_LABEL = 60
KEPT_AROUND = 200
"""Characters of unchanged text that are shown beside a change."""
# The circles' centres, each with the place of its letter; and the middle of each region.
CIRCLES = {
    2: [(125, 120, 30, 35), (235, 120, 330, 35)],
    3: [(127, 115, 30, 35), (233, 115, 330, 35), (180, 205, 280, 290)],
}
MIDDLES = {
    2: {(0,): (80, 120), (1,): (280, 120), (0, 1): (180, 120)},
    3: {
        (0,): (82, 95), (1,): (278, 95), (2,): (180, 258),
        (0, 1): (180, 78), (0, 2): (120, 182), (1, 2): (240, 182), (0, 1, 2): (180, 146),
    },
}  # fmt: skip
LETTERS = "ABC"

Context = dict[str, Any]


def study_path(name: str, **asked: str) -> str:
    return f"{reverse(f'study-{name}')}?{urlencode(asked)}"


def of_terms(result: ScopeVocabulary, asked: Context) -> Context:
    links = [study_path("contexts", q=asked["scope"], word=one.term) for one in result.terms]
    rows = list(zip(result.terms, links, strict=True))
    points = [Point(one.term, round(one.weight, 1), link) for one, link in rows[:BARS]]
    return {"chart": bars(_("Leading words"), points), "rows": rows}


def of_contexts(result: Concordance, asked: Context) -> Context:
    return {"chart": bars(_("Forms"), [Point(form, count) for form, count in result.forms.items()][:BARS])}


def of_comparison(result: Comparison, asked: Context) -> Context:
    size = len(result.scopes)
    regions = [
        {
            "region": region,
            "letters": [LETTERS[place] for place in region.scopes],
            "scopes": [result.scopes[place].scope for place in region.scopes],
            "middle": MIDDLES[size][tuple(region.scopes)],
        }
        for region in result.regions
    ]
    circles = list(zip(LETTERS, CIRCLES[size], result.scopes, strict=False))
    return {"circles": circles, "regions": regions, "height": 315 if size == 3 else 240}


def of_trends(result: Trends, asked: Context) -> Context:
    series = [
        Series(
            trend.word,
            [Point(one.period, 100 * one.share, search_path(one.query), _months(one.period)) for one in trend.points],
        )
        for trend in result.trends
    ]
    return {"chart": series[0].points and lines(_("Share of pages that use the word"), series, unit="%")}


def of_clusters(result: Clusters, asked: Context) -> Context:
    points = [
        Point(", ".join(one.terms[:3]), len(one.urls), f"#theme-{number}")
        for number, one in enumerate(result.clusters, 1)
    ]
    themes = [(one, list(zip(one.documents, one.titles, one.urls, strict=True))) for one in result.clusters]
    return {"chart": bars(_("Pages in each theme"), points), "themes": themes}


def of_sites(result: SiteTable, asked: Context) -> Context:
    """A cell's shade, from 0 to 4, is its share of the highest score between two sites."""
    top = max((score for at, row in enumerate(result.scores) for score in row[:at]), default=0) or 1
    rows = [
        (site, [(score, min(4, int(5 * score / top)), other) for other, score in zip(result.sites, row, strict=True)])
        for site, row in zip(result.sites, result.scores, strict=True)
    ]
    return {"rows": rows}


def of_related(result: RelatedSites) -> Context:
    points = [Point(readable_host(one.site), one.score, reverse("site", args=[one.site])) for one in result.related]
    return {"chart": bars(_("Similarity"), points)}


def of_similar(result: SimilarPages) -> Context:
    points = [
        Point(_short(one.title or one.url), round(one.score, 2), f"#hit-{number}")
        for number, one in enumerate(result.hits[:BARS], 1)
    ]
    return {"chart": bars(_("Similarity"), points)}


def of_changes(result: CaptureDiff) -> Context:
    counts = (_("unchanged words"), result.kept), (_("removed words"), result.removed), (_("added words"), result.added)
    shown = [(one.change, _abridged(one.text) if one.change == KEPT else one.text) for one in result.stretches]
    return {"chart": bars(_("Changes in the main text"), [Point(*count) for count in counts]), "stretches": shown}


def _abridged(text: str) -> str:
    if len(text) <= 3 * KEPT_AROUND:
        return text
    return f"{text[:KEPT_AROUND].rsplit(' ', 1)[0]}\n[…]\n{text[-KEPT_AROUND:].split(' ', 1)[-1]}"


def _short(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"


def _months(period: str) -> int:
    year, _dash, month = period.partition("-")
    return 12 * int(year) + int(month or 1)
