"""A scope's words: how many there are, and which lead by tf or by tf-idf."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import compress
from math import log

from ingest.text.unknown_words import real_words, unknown_among
from search.studies.corpus import Corpus, ScopeSample, require_between

TERMS, MAX_TERMS = 50, 10_000


class Weight(StrEnum):
    TFIDF = "tfidf"
    TF = "tf"


class Idf(StrEnum):
    """What N and df are counted over."""

    ARCHIVE = "archive"
    SCOPE = "scope"


@dataclass(frozen=True, slots=True)
class WeightedTerm:
    term: str
    weight: float
    count: int
    documents: int
    """How many of the scope's documents use the term."""
    forms: dict[str, int]


@dataclass(frozen=True, slots=True)
class ScopeVocabulary:
    documents: int
    words: int
    distinct: int
    terms: list[WeightedTerm]
    pages: int
    """How many pages the scope has. If `sampled`, only `documents` of them were read."""
    sampled: bool
    idf_sampled: bool

    def table(self) -> Iterator[Sequence[object]]:
        yield "term", "weight", "count", "documents", "forms"
        yield from ((term.term, term.weight, term.count, term.documents, " ".join(term.forms)) for term in self.terms)


@dataclass(slots=True)
class WordCounts:
    """The word counts of a scope. `tf`, `df` and `forms` count only content words."""

    documents: int = 0
    words: int = 0
    lemmas: set[str] = field(default_factory=set)
    tf: Counter[str] = field(default_factory=Counter)
    df: Counter[str] = field(default_factory=Counter)
    forms: Counter[tuple[str, str]] = field(default_factory=Counter)

    texts_using: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """For each unknown lemma, the numbers of the texts that have it."""

    def join(self, real: Mapping[str, str]) -> None:
        """Count each unknown lemma under its real word."""
        having: dict[str, set[int]] = defaultdict(set)
        for lemma, texts in self.texts_using.items():
            having[real.get(lemma, lemma)].update(texts)
            self.df[lemma] -= len(texts)
        for word, numbers in having.items():
            self.df[word] = min(self.documents, self.df[word] + len(numbers))
        uses, self.forms, self.tf = self.forms, Counter(), Counter()
        for (lemma, form), count in uses.items():
            self.forms[real.get(lemma, lemma), form] += count
            self.tf[real.get(lemma, lemma)] += count
        self.lemmas = {real.get(lemma, lemma) for lemma in self.lemmas}

    def ranked(self, idf: Callable[[str], float]) -> dict[str, float]:
        weights = {lemma: count * idf(lemma) for lemma, count in self.tf.items()}
        return dict(sorted(weights.items(), key=lambda pair: (-pair[1], -self.tf[pair[0]], pair[0])))


def vocabulary_of(
    corpus: Corpus, scope: str, weight: str = Weight.TFIDF, idf: str = Idf.ARCHIVE, limit: int = TERMS
) -> ScopeVocabulary:
    require_between(limit, 1, MAX_TERMS)
    found = corpus.scope(scope)
    whole = corpus.scope("") if weight == Weight.TFIDF and idf == Idf.ARCHIVE and found.ids else None
    counts, *in_archive = count_words(corpus, [found, whole] if whole else [found])
    if weight == Weight.TF:
        weights = counts.ranked(lambda lemma: 1)
    else:
        weights = counts.ranked(idf_of(in_archive[0] if whole else counts))
    leading = list(weights)[:limit]
    wanted, forms = set(leading), defaultdict[str, dict[str, int]](dict)
    for (lemma, form), count in counts.forms.most_common():
        if lemma in wanted:
            forms[lemma][form] = count
    terms = [
        WeightedTerm(lemma, round(weights[lemma], 4), counts.tf[lemma], counts.df[lemma], forms[lemma])
        for lemma in leading
    ]
    distinct, idf_sampled = len(counts.lemmas), bool(whole and whole.sampled)
    return ScopeVocabulary(counts.documents, counts.words, distinct, terms, found.pages, found.sampled, idf_sampled)


def count_words(corpus: Corpus, scopes: Sequence[ScopeSample]) -> list[WordCounts]:
    """Count each scope. A word that the lemmatiser does not know gets the same name in all of them."""
    counted = [WordCounts() for _scope in scopes]
    for scope, counts in zip(scopes, counted, strict=True):
        for text in corpus.texts(scope.ids):
            lemmas, flags = text.main.lemmas.split(), text.main.flags
            content = list(compress(lemmas, flags))
            counts.documents += 1
            counts.words += len(lemmas)
            counts.lemmas.update(lemmas)
            counts.df.update(distinct := set(content))
            counts.forms.update(zip(content, compress(text.main.forms.split(), flags), strict=True))
            for lemma in unknown_among(distinct, text.language):
                counts.texts_using[lemma].append(counts.documents)
    real = real_words(corpus.unknown)
    for counts in counted:
        counts.join(real)
    return counted


def idf_of(counts: WordCounts) -> Callable[[str], float]:
    """Return ln(N / (1 + df)), but never below 0: a negative weight would rank the most used words last."""
    return lambda lemma: max(0.0, log(counts.documents / (1 + counts.df[lemma])))
