"""A scope's themes, each named by its leading lemmas."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from search.studies.corpus import Corpus, require_between
from search.studies.spectral import partition
from search.studies.vectors import Bag, bag_of, vectors_of

MAX_CLUSTERS = 100
NAMING_TERMS, CLASSIFIED_TERMS = 10, 100


@dataclass(frozen=True, slots=True)
class SuggestedClass:
    notation: str
    label: str
    score: float


@dataclass(frozen=True, slots=True)
class Cluster:
    terms: list[str]
    urls: list[str]
    """The most typical first. `titles` and `documents` are in the same order."""
    titles: list[str]
    documents: list[str]
    udc: SuggestedClass | None


@dataclass(frozen=True, slots=True)
class Clusters:
    clusters: list[Cluster]
    """The largest first."""
    unclustered: list[str]
    """The addresses of pages that share no content word with any other."""
    documents: int
    pages: int
    sampled: bool

    def table(self) -> Iterator[Sequence[object]]:
        yield "cluster", "terms", "udc", "url", "title"
        for number, cluster in enumerate(self.clusters, 1):
            about = number, " ".join(cluster.terms), cluster.udc.notation if cluster.udc else ""
            yield from ((*about, *page) for page in zip(cluster.urls, cluster.titles, strict=True))
        yield from (("", "", "", url, "") for url in self.unclustered)


Classify = Callable[[Mapping[str, float], str], SuggestedClass | None]
"""A function that suggests a class for weighted lemmas in a language."""


def clusters_of(corpus: Corpus, scope: str, count: int | None, classify: Classify) -> Clusters:
    """Cluster a scope's pages. Without a `count`, the number of clusters is chosen from the data."""
    if count is not None:
        require_between(count, 1, MAX_CLUSTERS)
    found = corpus.scope(scope)
    corpus.planned += len(found.ids)
    pages: list[tuple[str, str, str, str]] = []

    def bags() -> Iterator[Bag]:
        # In the order of the ids, so that the same pages give the same clusters however they were found.
        for text in corpus.texts(sorted(found.ids)):
            pages.append((text.url, text.title, text.document, text.language))
            yield bag_of(text.main)

    vectors = vectors_of(bags())
    worded = np.diff(vectors.rows.indptr) > 0
    rows = np.flatnonzero(worded)
    labels = partition(vectors.rows[rows], count, corpus.advance)
    everywhere = vectors.rows.sum(axis=0)
    clusters, shown = [], corpus.shown_words()
    for label in np.argsort(-np.bincount(labels), kind="stable"):
        members = rows[labels == label]
        centre = vectors.rows[members].sum(axis=0)
        typical = members[np.argsort(-(vectors.rows[members] @ centre), kind="stable")]
        urls, titles, documents, languages = map(list, zip(*(pages[row] for row in typical), strict=True))
        # A name is of words that are both heavy here and used mostly here.
        terms = shown(vectors.leading(centre**2 / everywhere.clip(min=1e-9), 2 * NAMING_TERMS))[:NAMING_TERMS]
        udc = classify(vectors.leading(centre, CLASSIFIED_TERMS), Counter(languages).most_common(1)[0][0])
        clusters.append(Cluster(terms, urls, titles, documents, udc))
    unclustered = [pages[row][0] for row in np.flatnonzero(~worded)]
    return Clusters(clusters, unclustered, len(pages), found.pages, found.sampled)
