"""The studies of a scope, by the names that their pages, routes and jobs share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from search.studies.clusters import Clusters, SuggestedClass, clusters_of
from search.studies.comparison import Comparison, compare
from search.studies.concordance import Concordance, concordance_of
from search.studies.corpus import Corpus
from search.studies.sites import SiteTable, site_table
from search.studies.trends import Trends, trends_of
from search.studies.vocabulary import ScopeVocabulary, vocabulary_of


class Tabular(Protocol):
    def table(self) -> Iterator[Sequence[object]]:
        """Yield the CSV header, and then the rows."""


Result = TypeVar("Result", bound=Tabular)


@dataclass(frozen=True)
class Study(Generic[Result]):
    name: str
    function: Callable[..., Result]
    """Called with a `Corpus` and JSON-serialisable keyword arguments."""
    result: type[Result]


def classified_clusters(corpus: Corpus, scope: str, count: int | None = None) -> Clusters:
    """Cluster a scope's pages, and suggest a UDC class for each cluster."""
    return clusters_of(corpus, scope, count, _first_class)


def _first_class(lemmas: Mapping[str, float], language: str) -> SuggestedClass | None:
    from classify.udc.suggestions import suggest_for_lemmas  # SciPy is slow to import.

    return next((SuggestedClass(s.notation, s.label, s.score) for s in suggest_for_lemmas(lemmas, language, 1)), None)


TERMS = Study("terms", vocabulary_of, ScopeVocabulary)
CONTEXTS = Study("contexts", concordance_of, Concordance)
COMPARE = Study("compare", compare, Comparison)
TRENDS = Study("trends", trends_of, Trends)
CLUSTERS = Study("clusters", classified_clusters, Clusters)
SITES = Study("sites", site_table, SiteTable)

STUDIES: dict[str, Study[Any]] = {
    "terms": TERMS, "contexts": CONTEXTS, "compare": COMPARE, "trends": TRENDS, "clusters": CLUSTERS, "sites": SITES,
}  # fmt: skip
