"""A scope's words: how many there are, and which lead by tf or by tf-idf."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import compress
from math import log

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
    """Of the scope's, those that use it."""
    forms: dict[str, int]


@dataclass(frozen=True, slots=True)
class ScopeVocabulary:
    documents: int
    words: int
    distinct: int
    terms: list[WeightedTerm]
    pages: int
    """All in the scope. With `sampled`, only `documents` of them were read."""
    sampled: bool
    idf_sampled: bool

    def table(self) -> Iterator[Sequence[object]]:
        yield "term", "weight", "count", "documents", "forms"
        yield from ((one.term, one.weight, one.count, one.documents, " ".join(one.forms)) for one in self.terms)


@dataclass(slots=True)
class WordCounts:
    """`tf`, `df` and `forms` are of content words alone."""

    documents: int = 0
    words: int = 0
    lemmas: set[str] = field(default_factory=set)
    tf: Counter[str] = field(default_factory=Counter)
    df: Counter[str] = field(default_factory=Counter)
    forms: Counter[tuple[str, str]] = field(default_factory=Counter)

    def ranked(self, idf: Callable[[str], float]) -> dict[str, float]:
        weights = {lemma: count * idf(lemma) for lemma, count in self.tf.items()}
        return dict(sorted(weights.items(), key=lambda pair: (-pair[1], pair[0])))


def vocabulary_of(
    corpus: Corpus, scope: str, weight: str = Weight.TFIDF, idf: str = Idf.ARCHIVE, limit: int = TERMS
) -> ScopeVocabulary:
    require_between(limit, 1, MAX_TERMS)
    found = corpus.scope(scope)
    whole = corpus.scope("") if weight == Weight.TFIDF and idf == Idf.ARCHIVE and found.ids else None
    tally = tally_of(corpus, found)
    if weight == Weight.TF:
        weights = tally.ranked(lambda lemma: 1)
    else:
        weights = tally.ranked(idf_over(corpus, whole) if whole else _idf(tally.documents, tally.df))
    leading = list(weights)[:limit]
    wanted, forms = set(leading), defaultdict[str, dict[str, int]](dict)
    for (lemma, form), count in tally.forms.most_common():
        if lemma in wanted:
            forms[lemma][form] = count
    terms = [WeightedTerm(one, round(weights[one], 4), tally.tf[one], tally.df[one], forms[one]) for one in leading]
    return ScopeVocabulary(
        tally.documents,
        tally.words,
        len(tally.lemmas),
        terms,
        found.pages,
        found.sampled,
        bool(whole and whole.sampled),
    )


def tally_of(corpus: Corpus, scope: ScopeSample) -> WordCounts:
    tally = WordCounts()
    for text in corpus.texts(scope.ids):
        lemmas, flags = text.main.lemmas.split(), text.main.flags
        content = list(compress(lemmas, flags))
        tally.documents += 1
        tally.words += len(lemmas)
        tally.lemmas.update(lemmas)
        tally.tf.update(content)
        tally.df.update(set(content))
        tally.forms.update(zip(content, compress(text.main.forms.split(), flags), strict=True))
    return tally


def idf_over(corpus: Corpus, scope: ScopeSample) -> Callable[[str], float]:
    df: Counter[str] = Counter()
    for text in corpus.texts(scope.ids):
        df.update(set(text.main.content_lemmas()))
    return _idf(len(scope.ids), df)


def _idf(documents: int, df: Counter[str]) -> Callable[[str], float]:
    return lambda lemma: log(documents / (1 + df[lemma]))
