"""The ensemble: a logistic regression for each depth, from the three methods' evidence to a class's probability."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import log, sqrt

import numpy as np

from classify.learning.features import Array
from classify.learning.svm import DEFAULT_MARGIN, FLAT_DEPTH
from classify.udc.methods.lexicon import LexiconMatch

STAGES = FLAT_DEPTH + 1
"""One regression per depth. The last serves all deeper classes, and gives a probability conditional on the parent."""
CANDIDATES = 10
DEEPENED = 4

PRIOR = {
    "constant": 0.0,
    "margin": 2.8,
    "parent's margin": 0.3,
    "best child's margin": 0.3,
    "best margin": 0.0,
    "words": 0.0,
    "share of words": 1.5,
    "parent's share of words": 0.0,
    "votes": 0.3,
    "size": 0.0,
}
"""The prior weights. The fit is regularised towards these, so that a few records cannot mislead it."""
REGULARISATION = 3.0


@dataclass(frozen=True, slots=True)
class Candidates:
    """The classes that some method favours, each after its parent, and a row of evidence for each."""

    classes: list[str]
    rows: Array

    @classmethod
    def of(
        cls, margins: Mapping[str, float], match: LexiconMatch, votes: Mapping[str, float], sizes: Mapping[str, int]
    ) -> "Candidates":
        shares = {digits: mass / (match.total + 1) for digits, mass in match.below.items()}
        children = defaultdict(list)
        for digits in sorted({*margins, *shares, *votes}):
            children[digits[:-1]].append(digits)

        def rough_score(digits: str) -> float:
            return margins.get(digits, DEFAULT_MARGIN) + 0.5 * shares.get(digits, 0) + 0.2 * votes.get(digits, 0)

        chosen: list[str] = []
        best = {}
        for depth in range(1, FLAT_DEPTH + 1):
            level = [digits for parent, below in children.items() if len(parent) == depth - 1 for digits in below]
            chosen += nlargest(CANDIDATES, level, key=rough_score)
            best[depth] = max((margins.get(digits, DEFAULT_MARGIN) for digits in level), default=DEFAULT_MARGIN)
        parents = [digits for digits in chosen if len(digits) == FLAT_DEPTH][:DEEPENED]
        while parents:
            deeper = [child for parent in parents for child in nlargest(2, children[parent], key=rough_score)]
            parents = deeper[: 2 * DEEPENED]
            chosen += parents

        def row(digits: str) -> list[float]:
            parent, deep = digits[:-1], len(digits) > FLAT_DEPTH
            margin = margins.get(digits, DEFAULT_MARGIN)
            return [
                1,
                margin,
                0 if deep else margins.get(parent, margin),
                max([margins.get(child, DEFAULT_MARGIN) for child in children[digits]] or [margin])
                * (len(digits) < FLAT_DEPTH),
                best.get(len(digits), 0),
                sqrt(min(match.below.get(digits, 0), 9)),
                shares.get(digits, 0) / (shares.get(parent, 0) + 0.1 if deep else 1),
                shares.get(parent, 0),
                sqrt(votes.get(digits, 0) / (votes.get(parent, 0) + 0.1 if deep else 1)),
                log((sizes.get(digits, 0) + 1) / (sizes.get(parent if deep else "", 0) + 2)),
            ]

        return cls(chosen, np.array([row(digits) for digits in chosen]).reshape(-1, len(PRIOR)))

    def chances(self, weights: Array) -> dict[str, float]:
        stages = [_stage(digits) for digits in self.classes]
        chances: dict[str, float] = {}
        for digits, chance in zip(self.classes, _logistic((self.rows * weights[stages]).sum(axis=1)), strict=True):
            chances[digits] = float(chance) * (chances[digits[:-1]] if len(digits) > FLAT_DEPTH else 1)
        return chances


def fit_weights(trials: Iterable[tuple[Candidates, frozenset[str]]]) -> Array:
    """Fit each stage's weights. A trial is the candidates and true classes of a record that the SVMs had not seen."""
    rows: list[list[Array]] = [[] for _ in range(STAGES)]
    right: list[list[bool]] = [[] for _ in range(STAGES)]
    for candidates, label in trials:
        depth = max(map(len, label))
        for digits, row in zip(candidates.classes, candidates.rows, strict=True):
            if digits[:-1] in label if len(digits) > FLAT_DEPTH else len(digits) <= depth:
                rows[_stage(digits)].append(row)
                right[_stage(digits)].append(digits in label)
    return np.array([_regression(*stage) for stage in zip(rows, right, strict=True)])


def _regression(rows: Sequence[Array], right: Sequence[bool]) -> Array:
    """Fit a logistic regression regularised towards `PRIOR`. scikit-learn's can only regularise towards zero."""
    from scipy.optimize import minimize

    start = np.array(list(PRIOR.values()))
    evidence, truth = np.array(rows).reshape(-1, len(PRIOR)), np.array(right, float)

    def loss(weights: Array) -> tuple[float, Array]:
        odds, away = evidence @ weights, weights - start
        value = (np.logaddexp(0, odds) - truth * odds).sum() + REGULARISATION * away @ away / 2
        return float(value), evidence.T @ (_logistic(odds) - truth) + REGULARISATION * away

    return np.array(minimize(loss, start, jac=True, method="L-BFGS-B").x)


def _stage(digits: str) -> int:
    return min(len(digits), STAGES) - 1


def _logistic(odds: Array) -> Array:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)
