"""A linear support-vector machine for each class."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from classify.learning.features import Array, Counts, FeatureSpace, FeatureVector, features_of_lemma
from classify.learning.texts import ClassifierText

FLAT_DEPTH = 3
"""Down to here a class is told from all records. Below, only from its parent's, which is far quicker."""
NO_MACHINE = -1.1
"""The margin of a class with too few records, about that of a machine which sees nothing for its class."""
PENALTY = 0.6
CLOSE_OTHERS, CLOSE_FOR_EACH, FAR_OTHERS = 1000, 8, 700
SMALLEST_WEIGHT = 0.015
RECORDS_FOR_ONE_MORE = 4000
"""A class needs two records for a machine, and one more for so many records in all."""


@dataclass(frozen=True, slots=True)
class LinearSvms:
    space: FeatureSpace
    classes: list[str]
    weights: Any
    """Sparse, with a row for each feature and a column for each class."""
    intercepts: Array
    sizes: dict[str, int]
    """How many records each class has, and under the empty name all of them."""

    def vector(self, counts: Counts) -> FeatureVector:
        return self.space.vector(counts, _unseen(self.sizes[""]))

    def margins(self, vector: FeatureVector) -> dict[str, float]:
        margins = vector.values.astype(np.float32) @ self.weights[vector.columns] + self.intercepts
        return dict(zip(self.classes, margins.tolist(), strict=True))

    def words_for(self, text: ClassifierText, vector: FeatureVector, digits: str) -> dict[str, float]:
        """How much each of the text's lemmas adds to the margins of the class and those just above it."""
        places = [
            at for at, one in enumerate(self.classes) if digits.startswith(one) and len(one) >= min(len(digits), 2)
        ]
        added = vector.values * self.weights[vector.columns][:, places].sum(axis=1)
        by_feature = dict(zip(self.space.numbers[vector.columns].tolist(), added.tolist(), strict=True))
        return {lemma: sum(by_feature.get(one, 0) for one in features_of_lemma(lemma).tolist()) for lemma in text.words}


def fit_svms(counts: Sequence[Counts], labels: Sequence[frozenset[str]], report: Callable[[float], None]) -> LinearSvms:
    """`report` is told what share of the work is done."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, label in enumerate(labels):
        for digits in ("", *label):
            rows_of[digits].append(row)
    space = FeatureSpace.of(counts, _fields(labels))
    vectors = [space.vector(one, _unseen(len(counts))) for one in counts]
    matrix = _stacked([(vector.columns, vector.values) for vector in vectors], len(space.numbers))
    fewest = 2 + len(counts) // RECORDS_FOR_ONE_MORE
    classes = sorted(
        digits for digits, rows in rows_of.items() if fewest <= len(rows) < len(rows_of[_told_from(digits)])
    )
    classes.sort(key=_told_from)
    weights, intercepts = [], []
    work, done = sum(len(rows_of[_told_from(digits)]) for digits in classes), 0
    for parent, siblings in groupby(classes, _told_from):
        problem = _Problem(matrix[rows_of[parent]])
        for digits in siblings:
            columns, values, intercept = problem.solve(np.isin(rows_of[parent], rows_of[digits]))
            weights.append((columns, values.astype(np.float32)))
            intercepts.append(intercept)
            done += len(rows_of[parent])
            report(done / work)
    sizes = {digits: len(rows) for digits, rows in rows_of.items()}
    return LinearSvms(space, classes, _stacked(weights, len(space.numbers)).T.tocsr(), np.array(intercepts), sizes)


class _Problem:
    """Some records, with only the features that they use."""

    def __init__(self, matrix: Any) -> None:
        self.columns, narrowed = np.unique(matrix.indices, return_inverse=True)
        self.matrix = csr_array((matrix.data, narrowed.astype(np.int32), matrix.indptr))
        self.totals = self.matrix.sum(axis=0)

    def solve(self, inside: Array) -> tuple[Array, Array, float]:
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        rows, weights = self._sample(inside)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), config_context(assume_finite=True):
            machine = LinearSVC(C=PENALTY, dual=True, tol=0.3, max_iter=30, random_state=0)
            machine.fit(self.matrix[rows], inside[rows], weights)
        kept = np.flatnonzero(np.abs(machine.coef_[0]) >= SMALLEST_WEIGHT)
        return self.columns[kept], machine.coef_[0][kept], float(machine.intercept_[0])

    def _sample(self, inside: Array) -> tuple[Array, Array]:
        """The class's records, the others most like them, and a few of the rest, which weigh for more."""
        own, others = np.flatnonzero(inside), np.flatnonzero(~inside)
        close = CLOSE_OTHERS + CLOSE_FOR_EACH * len(own)
        if len(others) <= close + FAR_OTHERS:
            return np.arange(len(inside)), np.ones(len(inside))
        likeness = self.matrix @ (self.matrix[own].sum(axis=0) / (1 + self.totals))
        others = others[np.argsort(-likeness[others], kind="stable")]
        far = others[np.linspace(close, len(others) - 1, FAR_OTHERS, dtype=int)]
        rows = np.concatenate([own, others[:close], far])
        return rows, np.where(np.isin(rows, far), (len(others) - close) / FAR_OTHERS, 1)


def _told_from(digits: str) -> str:
    return digits[:-1] if len(digits) > FLAT_DEPTH else ""


def _unseen(records: int) -> float:
    return float(1 + np.log((records + 1) / 2))


def _fields(labels: Sequence[frozenset[str]]) -> Any:
    """Each record's weight, shared among its classes of two digits, or else of one."""
    fields = [[int(one) for one in label if len(one) == 2] or [100 + int(min(label))] for label in labels]
    return _stacked([(np.sort(row), np.full(len(row), 1 / len(row))) for row in fields], 110)


def _stacked(rows: Sequence[tuple[Array, Array]], width: int) -> Any:
    if not rows:
        return csr_array((0, width), dtype=np.float32)
    starts = np.cumsum([0, *(len(columns) for columns, _ in rows)]).astype(np.int32)
    columns = np.concatenate([columns for columns, _ in rows]).astype(np.int32)
    return csr_array((np.concatenate([values for _, values in rows]), columns, starts), shape=(len(rows), width))
