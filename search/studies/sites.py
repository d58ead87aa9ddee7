"""Similarity of sites: the cosine between the centroids of their pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.models import Document
from ingest.exceptions import Refusal
from ingest.summaries.site_lookup import page_samples
from ingest.warc.urls import site_of, typed_url
from search.query.builder import term
from search.results.scopes import candidates
from search.studies.corpus import Corpus, require_between
from search.studies.similar_pages import MIN_SCORE, SHARED_WORDS, archive_frequencies, query_lemmas
from search.studies.vectors import TfidfVectors, bag_of, vectors_of

SITES, MAX_SITES = 12, 40
PAGES_OF_A_SITE = 200
PAGES_OF_A_RELATED_SITE = 30
MAX_LOOKED_AT = 1_500
RELATED, CANDIDATE_SITES, CANDIDATE_PAGES = 8, 12, 300


class SiteNotHeld(Refusal):
    pass


@dataclass(frozen=True, slots=True)
class RelatedSite:
    site: str
    score: float
    words: list[str]


@dataclass(frozen=True, slots=True)
class RelatedSites:
    site: str
    related: list[RelatedSite]
    sampled: bool

    def table(self) -> Iterator[Sequence[object]]:
        yield "site", "score", "words"
        yield from ((other.site, other.score, " ".join(other.words)) for other in self.related)


@dataclass(frozen=True, slots=True)
class SiteTable:
    sites: list[str]
    """The largest first."""
    scores: list[list[float]]
    all_sites: int
    sampled: bool

    def table(self) -> Iterator[Sequence[object]]:
        yield "site", *self.sites
        yield from ((site, *row) for site, row in zip(self.sites, self.scores, strict=True))


def held_site(text: str, policy: Policy) -> str:
    """Return the site of a typed host. Raises `SiteNotHeld` if the viewer may know of no page of it."""
    site = site_of(typed_url(text))
    if not policy.documents().filter(site=site, outside_collection=None).exists():
        raise SiteNotHeld(_("The archive holds no page of %(site)s.") % {"site": site})
    return site


def related_sites(corpus: Corpus, site: str) -> RelatedSites:
    """Find the sites most like this one, among those whose pages match its leading lemmas."""
    own = _samples([site], corpus).get(site, [])
    used: Counter[str] = Counter()
    for text in corpus.texts(own):
        used.update(bag_of(text.main).keys())
    if not used:
        return RelatedSites(site, [], False)
    lemmas = query_lemmas(used, archive_frequencies())
    found = _by_site(candidates(lemmas, corpus.policy, CANDIDATE_PAGES, scope=f"-{term('host', site)}"))
    pages = {site: own} | _samples(list(found)[:CANDIDATE_SITES], corpus)
    sites, vectors = _centroids(pages, corpus)
    scores = vectors.rows @ vectors.rows[[0]].toarray()[0]
    shown = corpus.shown_words()
    related = [
        RelatedSite(sites[row], round(float(scores[row]), 4), shown(vectors.shared(0, row, SHARED_WORDS)))
        for row in sorted(range(1, len(sites)), key=lambda row: -scores[row])[:RELATED]
        if scores[row] >= MIN_SCORE
    ]
    return RelatedSites(site, related, any(len(ids) == PAGES_OF_A_RELATED_SITE for ids in pages.values()))


def site_table(corpus: Corpus, scope: str, limit: int = SITES) -> SiteTable:
    """Compare a scope's largest sites pairwise."""
    require_between(limit, 2, MAX_SITES)
    found = corpus.scope(scope)
    by_site = _by_site(found.ids)
    largest = sorted(by_site, key=lambda site: (-len(by_site[site]), site))[:limit]
    # Ids are hashes, so the first by id are an even sample.
    pages = {site: sorted(by_site[site])[:PAGES_OF_A_SITE] for site in largest}
    if not pages:
        return SiteTable([], [], 0, False)
    corpus.planned = sum(map(len, pages.values()))
    sites, vectors = _centroids(pages, corpus)
    scores = (vectors.rows @ vectors.rows.T).toarray().round(4).tolist()
    return SiteTable(sites, scores, len(by_site), found.sampled or len(by_site[largest[0]]) > PAGES_OF_A_SITE)


def _samples(sites: list[str], corpus: Corpus) -> dict[str, list[str]]:
    """Sample each site's readable pages, one version of each. It looks at more pages only where some are closed."""
    samples: dict[str, list[str]] = {site: [] for site in sites}
    short, looked_at = sites, PAGES_OF_A_RELATED_SITE
    while short and looked_at <= MAX_LOOKED_AT:
        pages = page_samples(short, looked_at)
        ids = [page for own in pages.values() for page in own]
        documents = corpus.policy.about_resources(ids).documents(readable=True).filter(resource__in=ids)
        rows = documents.values_list("resource_id", "id", "outside_collection")
        versions = {page: document for page, document, outside in sorted(rows) if outside is None}
        for site, own in pages.items():
            samples[site] = [versions[page] for page in own if page in versions][:PAGES_OF_A_RELATED_SITE]
        short = [
            site for site in short if len(samples[site]) < PAGES_OF_A_RELATED_SITE and len(pages[site]) == looked_at
        ]
        looked_at *= 4
    return {site: sample for site, sample in samples.items() if sample}


def _by_site(ids: list[str]) -> dict[str, list[str]]:
    """Group document ids by site, in the order of each site's first document."""
    documents = Document.objects.only("site").in_bulk(ids)
    by_site = defaultdict(list)
    for document in filter(None, map(documents.get, ids)):
        by_site[document.site].append(document.id)
    return by_site


def _centroids(pages: dict[str, list[str]], corpus: Corpus) -> tuple[list[str], TfidfVectors]:
    numbers: dict[str, int] = {}
    groups, bags = [], []
    for text in corpus.texts([document_id for ids in pages.values() for document_id in ids]):
        groups.append(numbers.setdefault(text.site, len(numbers)))
        bags.append(bag_of(text.main))
    return list(numbers), vectors_of(bags, archive_frequencies().idf).centroids(np.array(groups))
