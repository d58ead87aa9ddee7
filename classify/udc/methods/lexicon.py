"""Matching a text's lemmas against the words and captions of the scheme. It needs no training."""

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from classify.learning.texts import ClassifierText
from classify.udc.notation import MAX_DEPTH, digits_of, lineage
from classify.udc.outline import NEUTRAL, outline
from classify.udc.scheme import Scheme
from classify.udc.scheme_entries import SchemeEntry
from ingest.text import lemmagen
from ingest.text.words import clean

# A term's weight as evidence for its class, where a typical word of the outline weighs 1.
OUTLINE_CAPTION, CAPTION, NOTE, PART_OF_PHRASE, PAIR = 0.3, 0.18, 0.12, 0.12, 1.5
STEMS = {6: 0.3, 4: 0.08}
"""The weight of a word's prefix, by its length. Prefixes match derivatives: `gledališki` from `gledališče`."""
MAX_TERM_WEIGHT = 2
HALF_EVIDENCE = 1.8
"""With this much evidence, a class without rivals gets half of `MAX_CHANCE`."""
MAX_CHANCE = 0.88
"""Words alone never make a class certain: a cataloguer may classify the text by another of its aspects."""
FALLBACK_LANGUAGES = {"hr": "sl", "bs": "sl", "sr": "sl"}
CACHED_LEMMAS = 50_000
_RANGE = re.compile(r"([0-9.]+)/([0-9.]+)")

Weights = dict[str, float]


@dataclass(frozen=True, slots=True)
class LexiconMatch:
    own: Weights
    """The evidence for each class itself."""
    below: Weights
    """The evidence for each class together with its descendants."""
    total: float

    def chances(self) -> Weights:
        """Return probabilities, splitting a parent's among its children and its own words by squared evidence.

        The main classes are too wide to be rivals, so the splitting begins at two digits.
        """
        own, below = self.own, self.below
        classes = sorted(below, key=len)
        first_deep = bisect_right(classes, 2, key=len)
        wide = {digits: own.get(digits, 0) if len(digits) == 1 else below[digits] for digits in classes[:first_deep]}
        all_squares = sum(mass * mass for mass in wide.values())
        chances: Weights = {}
        for digits, mass in wide.items():
            square = mass * mass
            chances[digits] = chance = MAX_CHANCE * square / all_squares * square / (square + HALF_EVIDENCE**2)
            if len(digits) == 2:
                chances[digits[0]] += chance
        deep = [(digits, digits[:-1], below[digits]) for digits in classes[first_deep:]]
        rivals: Weights = {}
        for _digits, parent, mass in deep:
            rivals[parent] = (rivals.get(parent) or own.get(parent, 0) ** 2 / 2) + mass * mass
        for digits, parent, mass in deep:
            chances[digits] = chances[parent] * mass * mass / rivals[parent] * mass / (mass + HALF_EVIDENCE / 10)
        return chances


class Lexicon:
    def __init__(self, scheme: Scheme, language: str) -> None:
        term_weights: dict[str, Weights] = defaultdict(dict)
        for digits, term, weight in _terms_of_scheme(scheme, language):
            term_weights[term][digits] = max(term_weights[term].get(digits, 0), weight)
        self.phrases = {
            " ".join(passage.content_lemmas()): passage.text
            for entry in outline()
            for passage in lemmagen.analyse([word for word in entry.words.get(language, ()) if " " in word], language)
        }
        """The outline's phrases as written, by their lemmas."""
        self.terms = {term: _class_weights(term, weights) for term, weights in term_weights.items()}
        self._terms_of_lemma = lru_cache(CACHED_LEMMAS)(self._known_stems)
        self._lineages = {digits: lineage(digits) for weights in term_weights.values() for digits in weights}

    def _known_stems(self, lemma: str) -> tuple[str, ...]:
        return tuple(term for term, _weight in _stems(lemma) if term in self.terms)

    def match(self, text: ClassifierText) -> LexiconMatch:
        terms, terms_of_lemma, lineages = self.terms, self._terms_of_lemma, self._lineages
        # The heaviest word with a stem gives it its weight.
        found = {term: weight for lemma, weight in reversed(text.words.items()) for term in terms_of_lemma(lemma)}
        found |= {pair: text.pairs[pair] for pair in filter(terms.__contains__, text.pairs)}
        own: Weights = defaultdict(float)
        for term, weight in found.items():
            for digits, share in terms[term]:
                own[digits] += weight * share
        below: Weights = defaultdict(float)
        for digits, mass in own.items():
            for wider in lineages[digits]:
                below[wider] += mass
        return LexiconMatch(dict(own), dict(below), sum(own.values()))

    def words_for(self, text: ClassifierText, digits: str) -> Weights:
        """Return how much evidence each of the text's words and phrases gives for the class."""

        def evidence(terms: Iterable[str]) -> float:
            return sum(share for term in terms for other, share in self.terms.get(term, ()) if other.startswith(digits))

        words = {lemma: weight * evidence(term for term, _ in _stems(lemma)) for lemma, weight in text.words.items()}
        return words | {
            self.phrases[pair]: text.pairs[pair] * evidence([pair]) for pair in text.pairs.keys() & self.phrases
        }


@lru_cache(maxsize=16)
def lexicon_of(scheme: Scheme, language: str) -> Lexicon:
    return Lexicon(scheme, FALLBACK_LANGUAGES.get(language, language))


def _stems(lemma: str) -> list[tuple[str, float]]:
    if lemma in NEUTRAL:
        return []
    return [(lemma, 1), *((lemma[:length] + "*", weight) for length, weight in STEMS.items() if len(lemma) >= length)]


def _terms_of_scheme(scheme: Scheme, language: str) -> Iterator[tuple[str, str, float]]:
    for entries, caption_weight in ((outline(), OUTLINE_CAPTION), (scheme.loaded, CAPTION)):
        for entry in entries:
            if digits := _class_of(entry):
                found = [
                    *_terms_of_prose(entry.captions.get(language, ""), language, caption_weight),
                    *(pair for note in entry.notes.get(language, ()) for pair in _terms_of_prose(note, language, NOTE)),
                    *(pair for word in entry.words.get(language, ()) for pair in _terms_of_word(word, language)),
                ]
                yield from ((digits, term, weight) for term, weight in found)


def _class_of(entry: SchemeEntry) -> str:
    """Return an entry's class. For a range, such as 592/599, that is the class which contains all of it."""
    digits = digits_of(entry.notation)
    if span := _RANGE.fullmatch(entry.notation):
        end = span[1].rpartition(".")[0] + span[2] if span[2][0] == "." else span[2]
        digits = os.path.commonprefix([digits, digits_of(end)])  # noqa: RUF071 - characters are meant
    return digits[:MAX_DEPTH]


def _terms_of_word(word: str, language: str) -> Iterator[tuple[str, float]]:
    [passage] = lemmagen.analyse([word], language)
    if " " in word:
        lemmas = passage.content_lemmas()
        yield from ((term, weight * PART_OF_PHRASE) for lemma in lemmas for term, weight in _stems(lemma))
        yield from ((" ".join(pair), PAIR) for pair in pairwise(lemmas))
    else:
        # The outline gives lemmas, but the lemmatiser may see it otherwise.
        yield from (*_stems(passage.forms), (passage.lemmas, 1))


def _terms_of_prose(prose: str, language: str, weight: float) -> Iterator[tuple[str, float]]:
    for passage in lemmagen.analyse(re.split(r"[.;|()]", clean(prose)), language):
        if lemmas := passage.content_lemmas():
            each = weight * len(lemmas) ** -0.4
            yield from ((term, each * share) for lemma in lemmas for term, share in _stems(lemma))
            yield from ((" ".join(pair), each * PAIR) for pair in pairwise(lemmas))


def _class_weights(term: str, weights: Weights) -> tuple[tuple[str, float], ...]:
    """Split a term's capped weight among its classes. A term that is scattered over many fields weighs less."""
    total = sum(weights.values())
    fields: Weights = defaultdict(float)
    for digits, weight in weights.items():
        fields[digits[:2]] += weight
    most = MAX_TERM_WEIGHT * (STEMS[len(term) - 1] if term[-1] == "*" else 1)
    strength = min(total, most) * max(fields.values()) / total
    return tuple((digits, strength * weight / total) for digits, weight in weights.items())
