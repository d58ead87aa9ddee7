"""A linear support-vector machine for each class."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from classify.learning.features import Array, Counts, FeatureSpace, FeatureVector, features_of_lemma, sparse_matrix
from classify.learning.texts import ClassifierText

FLAT_DEPTH = 3
"""Down to this depth a class is trained against all records; below, only against its parent's, which is quicker."""
DEFAULT_MARGIN = -1.1
"""The margin of a class with too few records for an SVM: about that of an SVM which finds no evidence."""
PENALTY = 0.6
NEAR_NEGATIVES, NEAR_PER_POSITIVE, FAR_NEGATIVES = 1000, 8, 700
SMALLEST_WEIGHT = 0.015
RECORDS_FOR_ONE_MORE = 4000
"""A class needs two records to get an SVM, and one more for every so many records in the training set."""


@dataclass(frozen=True, slots=True)
class LinearSvms:
    space: FeatureSpace
    classes: list[str]
    weights: Any
    """Sparse, with a row for each feature and a column for each class."""
    intercepts: Array
    sizes: dict[str, int]
    """The number of records in each class. The empty key holds the total."""

    def vector(self, counts: Counts) -> FeatureVector:
        return self.space.vector(counts, _unseen_idf(self.sizes[""]))

    def margins(self, vector: FeatureVector) -> dict[str, float]:
        margins = vector.values.astype(np.float32) @ self.weights[vector.columns] + self.intercepts
        return dict(zip(self.classes, margins.tolist(), strict=True))

    def words_for(self, text: ClassifierText, vector: FeatureVector, digits: str) -> dict[str, float]:
        """Return how much each of the text's lemmas adds to the margins of the class and its nearer ancestors."""
        places = [
            at
            for at, ancestor in enumerate(self.classes)
            if digits.startswith(ancestor) and len(ancestor) >= min(len(digits), 2)
        ]
        added = vector.values * self.weights[vector.columns][:, places].sum(axis=1)
        by_feature = dict(zip(self.space.numbers[vector.columns].tolist(), added.tolist(), strict=True))
        return {
            lemma: sum(by_feature.get(feature, 0) for feature in features_of_lemma(lemma).tolist())
            for lemma in text.words
        }


def fit_svms(counts: Sequence[Counts], labels: Sequence[frozenset[str]], report: Callable[[float], None]) -> LinearSvms:
    """Fit an SVM for each class that has enough records. `report` receives the share of the work done."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, label in enumerate(labels):
        for digits in ("", *label):
            rows_of[digits].append(row)
    space = FeatureSpace.of(counts, _class_shares(labels))
    vectors = [space.vector(record_counts, _unseen_idf(len(counts))) for record_counts in counts]
    matrix = _stacked([(vector.columns, vector.values) for vector in vectors], len(space.numbers))
    fewest = 2 + len(counts) // RECORDS_FOR_ONE_MORE
    classes = sorted(
        digits for digits, rows in rows_of.items() if fewest <= len(rows) < len(rows_of[_training_parent(digits)])
    )
    classes.sort(key=_training_parent)
    weights, intercepts = [], []
    work, done = sum(len(rows_of[_training_parent(digits)]) for digits in classes), 0
    for parent, siblings in groupby(classes, _training_parent):
        training_set = _TrainingSet(matrix[rows_of[parent]])
        for digits in siblings:
            columns, values, intercept = training_set.fit(np.isin(rows_of[parent], rows_of[digits]))
            weights.append((columns, values.astype(np.float32)))
            intercepts.append(intercept)
            done += len(rows_of[parent])
            report(done / work)
    sizes = {digits: len(rows) for digits, rows in rows_of.items()}
    return LinearSvms(space, classes, _stacked(weights, len(space.numbers)).T.tocsr(), np.array(intercepts), sizes)


class _TrainingSet:
    """A subset of the training records, reduced to the features that they use."""

    def __init__(self, matrix: Any) -> None:
        self.columns, narrowed = np.unique(matrix.indices, return_inverse=True)
        self.matrix = sparse_matrix((matrix.data, narrowed.astype(np.int32), matrix.indptr))
        self.totals = self.matrix.sum(axis=0)

    def fit(self, is_positive: Array) -> tuple[Array, Array, float]:
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        rows, weights = self._sample(is_positive)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), config_context(assume_finite=True):
            svm = LinearSVC(C=PENALTY, dual=True, tol=0.3, max_iter=30, random_state=0)
            svm.fit(self.matrix[rows], is_positive[rows], weights)
        kept = np.flatnonzero(np.abs(svm.coef_[0]) >= SMALLEST_WEIGHT)
        return self.columns[kept], svm.coef_[0][kept], float(svm.intercept_[0])

    def _sample(self, is_positive: Array) -> tuple[Array, Array]:
        """Return rows and weights: all positives, the nearest negatives, and an upweighted sample of the others."""
        positives, negatives = np.flatnonzero(is_positive), np.flatnonzero(~is_positive)
        close = NEAR_NEGATIVES + NEAR_PER_POSITIVE * len(positives)
        if len(negatives) <= close + FAR_NEGATIVES:
            return np.arange(len(is_positive)), np.ones(len(is_positive))
        similarity = self.matrix @ (self.matrix[positives].sum(axis=0) / (1 + self.totals))
        negatives = negatives[np.argsort(-similarity[negatives], kind="stable")]
        far = negatives[np.linspace(close, len(negatives) - 1, FAR_NEGATIVES, dtype=int)]
        rows = np.concatenate([positives, negatives[:close], far])
        return rows, np.where(np.isin(rows, far), (len(negatives) - close) / FAR_NEGATIVES, 1)


def _training_parent(digits: str) -> str:
    """Return the class whose records this class is trained against; empty for all records."""
    return digits[:-1] if len(digits) > FLAT_DEPTH else ""


def _unseen_idf(records: int) -> float:
    return float(1 + np.log((records + 1) / 2))


def _class_shares(labels: Sequence[frozenset[str]]) -> Any:
    """Return a matrix that splits each record's weight among its two-digit classes, or else gives it to one digit."""
    fields = [[int(digits) for digits in label if len(digits) == 2] or [100 + int(min(label))] for label in labels]
    return _stacked([(np.sort(row), np.full(len(row), 1 / len(row))) for row in fields], 110)


def _stacked(rows: Sequence[tuple[Array, Array]], width: int) -> Any:
    if not rows:
        return sparse_matrix((0, width), dtype=np.float32)
    starts = np.cumsum([0, *(len(columns) for columns, _ in rows)]).astype(np.int32)
    columns = np.concatenate([columns for columns, _ in rows]).astype(np.int32)
    return sparse_matrix((np.concatenate([values for _, values in rows]), columns, starts), shape=(len(rows), width))
