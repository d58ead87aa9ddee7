"""Texts as tf-idf vectors of their content lemmas.

Idf alone favours rare words, most of which are accidents of style. A word that names a subject comes back within a
text, so each lemma also weighs by its burstiness: how often the texts that use it repeat it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ingest.text.content import Passage

MAX_WORDS = 10_000
"""The opening of a book tells its subject, and costs no more than a long article."""
IDF_POWER, BURSTINESS_POWER = 0.5, 2

Bag = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class TfidfVectors:
    rows: Any
    """A SciPy CSR array with a row of length 1 for each text, or of zeros for one without words."""
    lemmas: list[str]

    def leading(self, weights: NDArray[np.float64], count: int) -> dict[str, float]:
        """Return the heaviest lemmas of a dense vector."""
        used = np.flatnonzero(weights > 0)
        order = used[np.argsort(-weights[used], kind="stable")[:count]]
        return {self.lemmas[column]: float(weights[column]) for column in order}

    def shared(self, row: int, other: int, count: int) -> list[str]:
        """Return the lemmas that add most to the cosine of two rows."""
        return list(self.leading(self.rows[[row]].multiply(self.rows[[other]]).toarray()[0], count))

    def centroids(self, groups: NDArray[np.intp]) -> "TfidfVectors":
        """Return each group's centroid. `groups` gives each row's group, numbered from 0."""
        from scipy.sparse import csr_array

        members = csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
        return TfidfVectors(_normalised(members @ self.rows), self.lemmas)


def bag_of(passage: Passage) -> Counter[str]:
    """Count the content lemmas among a passage's first `MAX_WORDS` words."""
    return Counter(compress(passage.lemmas.split(" ", MAX_WORDS), passage.flags[:MAX_WORDS]))


def vectors_of(bags: Iterable[Bag], idf: Callable[[str], float] | None = None) -> TfidfVectors:
    """Vectorise bags of lemmas. Without `idf`, it is computed from the bags, and lemmas of only one bag get 0."""
    from scipy.sparse import csr_array  # Slow to import.

    numbers: dict[str, int] = {}
    columns, counts, ends = [np.empty(0, np.int32)], [np.empty(0)], [0]
    for bag in bags:
        columns.append(np.array([numbers.setdefault(lemma, len(numbers)) for lemma in bag], np.int32))
        counts.append(np.fromiter(bag.values(), np.float64))
        ends.append(ends[-1] + len(bag))
    column, tf, texts = np.concatenate(columns), 1 + np.log(np.concatenate(counts)), len(ends) - 1
    df = np.bincount(column)
    rarity = np.fromiter(map(idf, numbers), float) if idf else (0.1 + np.log((texts + 2) / (df + 0.5))) * (df > 1)
    burstiness = (np.bincount(column, tf) + 1) / (df + 1)
    weights = rarity**IDF_POWER * burstiness**BURSTINESS_POWER
    rows = csr_array((tf * weights[column], column, np.array(ends, np.int32)), shape=(texts, max(1, len(numbers))))
    rows.eliminate_zeros()
    return TfidfVectors(_normalised(rows), list(numbers))


def _normalised(rows: Any) -> Any:
    lengths = np.sqrt(rows.multiply(rows).sum(axis=1))
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows
