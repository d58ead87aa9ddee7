"""Feature vectors of lemmas and character n-grams. Any change here needs a new `trained_model.FORMAT`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from classify.learning.texts import ClassifierText
from ingest.text.words import split

Array = NDArray[Any]
Counts = tuple[Array, Array]
"""Sorted feature numbers, and each feature's log-scaled count."""

# A feature's number is its kind, in the top two bits, and a hash.
LEMMA, GRAM, SPELLING, SHAPE = range(4)
KIND_WEIGHTS = np.array([0.45, 1, 0.5, 0.3])
LEMMAS_WITH_GRAMS = 15
"""Of a long text only the heaviest lemmas give n-grams, which keeps training quick."""


def sparse_matrix(*arguments: Any, **options: Any) -> Any:
    """Return a `csr_array`. SciPy is slow to import, and a classifier without records never needs it."""
    from scipy.sparse import csr_array

    return csr_array(*arguments, **options)


def counts_of(text: ClassifierText) -> Counts:
    lemmas = list(text.words)
    parts = [(_hashed(LEMMA, lemmas), np.array(list(text.words.values())))]
    pieces = [(grams_of(lemma), text.words[lemma] / 2) for lemma in lemmas[:LEMMAS_WITH_GRAMS]]
    pieces += [(grams_of(form.lower()), 1) for form in split(text.title)]
    pieces += [(_hashed(SPELLING, _grams(text.title, 1, 4)), 1), (_hashed(SHAPE, _shape(text)), 1)]
    parts += [(numbers, np.full(len(numbers), weight)) for numbers, weight in pieces]
    numbers, places = np.unique(np.concatenate([part[0] for part in parts]), return_inverse=True)
    return numbers, 1 + np.log(np.maximum(1, np.bincount(places, np.concatenate([part[1] for part in parts]))))


@lru_cache(maxsize=50_000)
def grams_of(word: str) -> Array:
    return _hashed(GRAM, _grams(word, 3, 6))


def features_of_lemma(lemma: str) -> Array:
    return np.concatenate([_hashed(LEMMA, [lemma]), grams_of(lemma)])


@dataclass(frozen=True, slots=True)
class FeatureVector:
    columns: Array
    values: Array
    familiar: float
    """The share of the text's n-grams, by weight, that occurred in training."""


@dataclass(frozen=True, slots=True)
class FeatureSpace:
    """The features that occurred in training, and their weights."""

    numbers: Array
    rarity: Array
    """Each feature's idf."""
    telling: Array
    """How well each feature separates classes, from the KL divergence of its class distribution from the prior."""

    @classmethod
    def of(cls, counts: Sequence[Counts], classes: Any) -> "FeatureSpace":
        """Fit the weights. `classes` is a sparse matrix with a row for each record, and each row sums to 1."""
        numbers, columns, df = np.unique(
            np.concatenate([numbers for numbers, _ in counts]), return_inverse=True, return_counts=True
        )
        starts = np.cumsum([0, *(len(numbers) for numbers, _ in counts)])
        joint = (sparse_matrix((np.ones(len(columns)), columns, starts)).T @ classes).tocoo()
        prior = (classes.sum(axis=0) / len(counts))[joint.col]
        # Smoothed with two records' worth of the prior. The classes without the feature are summed as one.
        smoothed = (joint.data + 2 * prior) / (df[joint.row] + 2)
        divergence: Array = np.bincount(joint.row, smoothed * np.log(smoothed / prior), len(numbers))
        divergence += (1 - np.bincount(joint.row, prior, len(numbers))) * 2 / (df + 2) * np.log(2 / (df + 2))
        rarity = 1 + np.log((len(counts) + 1) / (df + 1))
        return cls(numbers, rarity.astype(np.float32), np.sqrt(divergence + 0.3).astype(np.float32))

    def locate(self, numbers: Array) -> tuple[Array, Array]:
        """Return each feature's column, and a mask of the features that have one."""
        columns = np.minimum(np.searchsorted(self.numbers, numbers), len(self.numbers) - 1)
        return columns, self.numbers[columns] == numbers

    def vector(self, counts: Counts, unseen: float) -> FeatureVector:
        """Weight and normalise feature counts. `unseen` is the idf of a feature that did not occur in training."""
        numbers, values = counts
        columns, known = self.locate(numbers)
        kinds = numbers >> 30
        values = values * np.where(known, self.rarity[columns], unseen)
        values *= KIND_WEIGHTS[kinds] / np.sqrt(np.bincount(kinds, values**2))[kinds]
        familiar = (values[known & (kinds == GRAM)] ** 2).sum() / KIND_WEIGHTS[GRAM] ** 2
        values *= np.where(known, self.telling[columns], np.sqrt(0.3))
        values /= np.sqrt(values @ values)
        return FeatureVector(columns[known], values[known], float(familiar))


def _hashed(kind: int, features: Iterable[str]) -> Array:
    return np.array([kind << 30 | crc32(feature.encode()) >> 2 for feature in features], np.uint32)


def _grams(text: str, shortest: int, longest: int) -> list[str]:
    text = f" {text} "
    return [text[at : at + size] for size in range(shortest, longest + 1) for at in range(len(text) - size + 1)]


def _shape(text: ClassifierText) -> list[str]:
    """Return features of the title's form: a novel's title is built unlike a report's, whatever its words."""
    words = split(text.title)
    cases = {
        "9" if word[0].isdigit() else "AA" if word.isupper() else "A" if word[0].isupper() else "a"
        for word in words[1:]
    }
    return [
        f"language {text.language}",
        f"words {min(len(words), 8)}",
        f"before subtitle {min(len(text.title.partition(':')[0].split()), 6)}",
        f"longest {min(max(map(len, words), default=0) // 3, 7)}",
        *(f"case {case}" for case in cases),
        *(f"sign {sign}" for sign in set(text.title) if not sign.isalnum() and sign != " "),
    ]
