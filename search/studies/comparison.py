"""Two or three scopes side by side: the lemmas that they share, and those that mark each one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from search.query.tokeniser import cleaned
from search.studies.corpus import Corpus, ScopeSample, require_between
from search.studies.vocabulary import MAX_TERMS, Idf, count_words, idf_of

LEADING, ALL = 100, 0


@dataclass(frozen=True, slots=True)
class ComparedScope:
    scope: str
    documents: int
    lemmas: int
    """How many of the compared lemmas the scope uses."""
    sampled: bool


@dataclass(frozen=True, slots=True)
class VennRegion:
    """One part of the Venn diagram: the lemmas that are in these scopes and in no other, the heaviest first."""

    scopes: list[int]
    """Positions in the list of scopes, from 0."""
    count: int
    terms: list[str]


@dataclass(frozen=True, slots=True)
class Comparison:
    scopes: list[ComparedScope]
    regions: list[VennRegion]
    idf_sampled: bool

    def table(self) -> Iterator[Sequence[object]]:
        yield "term", *(scope.scope for scope in self.scopes)
        for region in self.regions:
            marks = [int(place in region.scopes) for place in range(len(self.scopes))]
            yield from ((term, *marks) for term in region.terms)


def compare(corpus: Corpus, scopes: Sequence[str], limit: int = LEADING, idf: str = Idf.ARCHIVE) -> Comparison:
    """Take each scope's `limit` leading lemmas by tf-idf, or `ALL`, and place each by the scopes that use it."""
    if len(scopes) not in (2, 3):
        raise Refusal(_("Give two or three scopes to compare."))
    require_between(limit, ALL, MAX_TERMS)
    found = [corpus.scope(scope) for scope in scopes]
    if idf == Idf.ARCHIVE:
        whole = corpus.scope("")
    else:
        ids = sorted({document_id for scope in found for document_id in scope.ids})
        whole, corpus.planned = ScopeSample(ids, len(ids)), corpus.planned + len(ids)
    *counted, in_whole = count_words(corpus, [*found, whole])
    ranked = [counts.ranked(idf_of(in_whole)) for counts in counted]
    chosen = {lemma for scope_weights in ranked for lemma in list(scope_weights)[: limit or None]}
    compared, places, weights = [], defaultdict(list), defaultdict[str, float](float)
    for place, (query, scope, counts) in enumerate(zip(scopes, found, counted, strict=True)):
        used = chosen & counts.lemmas
        compared.append(ComparedScope(cleaned(query), counts.documents, len(used), scope.sampled))
        for lemma in used:
            places[lemma].append(place)
            weights[lemma] += ranked[place].get(lemma, 0) / counts.words
    terms = defaultdict(list)
    for lemma in sorted(places, key=lambda lemma: (-weights[lemma], lemma)):
        terms[tuple(places[lemma])].append(lemma)
    parts = [part for size in range(len(scopes), 0, -1) for part in combinations(range(len(scopes)), size)]
    regions = [VennRegion(list(part), len(terms[part]), terms[part]) for part in parts]
    return Comparison(compared, regions, whole.sampled)
