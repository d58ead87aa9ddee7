"""The labelled records nearest to a text. A record counts here as soon as it is stored."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np

from classify.learning.features import Array, sparse_matrix
from classify.learning.texts import ClassifierText
from classify.udc.notation import classes_of

NEAREST = 20
STEM = 5
COLUMNS = 2**20
ABSTENTION = 0.08
"""The weight of a vote for no class. A neighbour's vote is its similarity cubed, so this equals one of 0.43."""


class LabelledText:
    """A record with its classes. The text stays packed, because a process holds all records in memory."""

    __slots__ = ("bag", "classes", "digest", "key", "language", "notations", "packed", "resource_id")

    def __init__(self, key: str, packed: bytes, notations: Sequence[str], resource_id: str | None = None) -> None:
        self.key, self.packed, self.notations, self.resource_id = key, packed, tuple(notations), resource_id
        self.classes = classes_of(notations)
        self.digest = hashlib.sha256("\n".join([key, *notations]).encode() + packed).hexdigest()[:20]
        text = self.text
        self.language, self.bag = text.language, _bag(text)

    @property
    def text(self) -> ClassifierText:
        return ClassifierText.unpack(self.packed)


Near = tuple[LabelledText, float]


class NearestNeighbours:
    def __init__(self, records: Sequence[LabelledText]) -> None:
        self.records = records
        if not records:
            return
        rows = np.repeat(np.arange(len(records)), [len(record.bag[0]) for record in records])
        columns = np.concatenate([record.bag[0] for record in records])
        # Adding 20 keeps the idf sensible while there are only a few records.
        self._idf = np.log((len(records) + 20) / np.maximum(1, np.bincount(columns, minlength=COLUMNS)))
        values = np.concatenate([record.bag[1] for record in records]) * self._idf[columns]
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        self._by_term = sparse_matrix((values.astype(np.float32), (columns, rows)), shape=(COLUMNS, len(records)))

    def nearest(self, text: ClassifierText, *, other_than: str = "") -> list[Near]:
        """Return the nearest records, each with its cosine similarity."""
        if not self.records:
            return []
        columns, weights = _bag(text)
        values = weights * self._idf[columns]
        similarity = values @ self._by_term[columns] / np.sqrt(values @ values)
        touched = np.flatnonzero(similarity)
        best = touched[np.argsort(-similarity[touched], kind="stable")[:NEAREST]]
        return [(self.records[row], float(similarity[row])) for row in best if self.records[row].key != other_than]

    def words_for(self, text: ClassifierText, nearest: Iterable[Near], digits: str) -> dict[str, float]:
        """Return how much each of the text's lemmas ties it to its neighbours in the class."""
        shared: dict[str, float] = defaultdict(float)
        for record, similarity in nearest:
            for lemma in record.text.words.keys() & text.words.keys() if digits in record.classes else ():
                weight = similarity**3 * text.words[lemma] * self._idf[_column(lemma)] / 5
                shared[lemma] = max(shared[lemma], weight)
        return shared


def votes(nearest: Iterable[Near]) -> tuple[dict[str, float], float]:
    """Return each class's share of the vote, and the share that abstains."""
    shares: dict[str, float] = defaultdict(float)
    total = ABSTENTION
    for record, similarity in nearest:
        total += similarity**3
        for digits in record.classes:
            shares[digits] += similarity**3
    return {digits: share / total for digits, share in shares.items()}, ABSTENTION / total


def _column(term: str) -> int:
    return crc32(term.encode()) % COLUMNS


def _bag(text: ClassifierText) -> tuple[Array, Array]:
    terms = {lemma[:STEM] + "*": weight * 0.7 for lemma, weight in reversed(text.words.items())} | text.words
    return np.array([*map(_column, terms)], np.int32), np.array([*terms.values()], np.float32)
