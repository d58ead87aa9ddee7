"""Template context for each study's page: its chart and related rows."""

from typing import Any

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
from search.studies.trends import TrendPoint, Trends
from search.studies.vocabulary import ScopeVocabulary

BARS = 20
MAX_LABEL_LENGTH = 60
KEPT_AROUND = 200
"""Characters of unchanged text that are shown beside a change."""
# Venn diagrams of two or three scopes: each circle's centre and label position, and each region's centre.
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


def study_path(name: str, **arguments: str) -> str:
    return reverse(f"study-{name}", query=arguments)


def of_terms(result: ScopeVocabulary, arguments: Context) -> Context:
    links = [study_path("contexts", q=arguments["scope"], word=term.term) for term in result.terms]
    rows = list(zip(result.terms, links, strict=True))
    points = [Point(term.term, round(term.weight, 1), link) for term, link in rows[:BARS]]
    return {"chart": bars(_("Leading words"), points), "rows": rows}


def of_contexts(result: Concordance, arguments: Context) -> Context:
    return {"chart": bars(_("Forms"), [Point(form, count) for form, count in result.forms.items()][:BARS])}


def of_comparison(result: Comparison, arguments: Context) -> Context:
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


def of_trends(result: Trends, arguments: Context) -> Context:
    series = [Series(trend.word, [_trend_point(point) for point in trend.points]) for trend in result.trends]
    return {"chart": series[0].points and lines(_("Share of pages that use the word"), series, unit="%")}


def of_clusters(result: Clusters, arguments: Context) -> Context:
    points = [
        Point(", ".join(cluster.terms[:3]), len(cluster.urls), f"#theme-{number}")
        for number, cluster in enumerate(result.clusters, 1)
    ]
    themes = [
        (cluster, list(zip(cluster.documents, cluster.titles, cluster.urls, strict=True)))
        for cluster in result.clusters
    ]
    return {"chart": bars(_("Pages in each theme"), points), "themes": themes}


def of_sites(result: SiteTable, arguments: Context) -> Context:
    """Shade each cell from 0 to 4, by its share of the highest score between two sites."""
    top = max((score for at, row in enumerate(result.scores) for score in row[:at]), default=0) or 1
    rows = [
        (site, [(score, min(4, int(5 * score / top)), other) for other, score in zip(result.sites, row, strict=True)])
        for site, row in zip(result.sites, result.scores, strict=True)
    ]
    return {"rows": rows}


def of_related(result: RelatedSites) -> Context:
    points = [
        Point(readable_host(related.site), related.score, reverse("site", args=[related.site]))
        for related in result.related
    ]
    return {"chart": bars(_("Similarity"), points)}


def of_similar(result: SimilarPages) -> Context:
    points = [
        Point(_truncated(hit.title or hit.url), round(hit.score, 2), f"#hit-{number}")
        for number, hit in enumerate(result.hits[:BARS], 1)
    ]
    return {"chart": bars(_("Similarity"), points)}


def of_changes(result: CaptureDiff) -> Context:
    counts = (_("unchanged words"), result.kept), (_("removed words"), result.removed), (_("added words"), result.added)
    shown = [
        (segment.change, _abridged(segment.text) if segment.change == KEPT else segment.text)
        for segment in result.stretches
    ]
    return {"chart": bars(_("Changes in the main text"), [Point(*count) for count in counts]), "stretches": shown}


def _abridged(text: str) -> str:
    if len(text) <= 3 * KEPT_AROUND:
        return text
    return f"{text[:KEPT_AROUND].rsplit(' ', 1)[0]}\n[…]\n{text[-KEPT_AROUND:].split(' ', 1)[-1]}"


def _truncated(label: str) -> str:
    return label if len(label) <= MAX_LABEL_LENGTH else f"{label[: MAX_LABEL_LENGTH - 1]}…"


def _trend_point(point: TrendPoint) -> Point:
    year, _dash, month = point.period.partition("-")
    return Point(point.period, 100 * point.share, search_path(point.query), at=12 * int(year) + int(month or 1))
