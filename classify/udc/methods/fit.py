"""Fitting a model, and scoring it on records held aside."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from zlib import crc32

from classify.learning.features import Counts, counts_of
from classify.learning.svm import FLAT_DEPTH, LinearSvms, fit_svms
from classify.learning.trained_model import TrainedModel
from classify.udc.methods.classifier import Classifier
from classify.udc.methods.ensemble import Candidates, fit_weights
from classify.udc.methods.lexicon import lexicon_of
from classify.udc.methods.neighbours import LabelledText, NearestNeighbours, votes
from classify.udc.scheme import Scheme

FOLDS = 4
ENOUGH_HELD_ASIDE = 1000
"""Cross-validation stops after the fold that brings the records held aside to this many."""
DEPTHS = range(1, FLAT_DEPTH + 1)


def fit_model(scheme: Scheme, records: Sequence[LabelledText], report: Callable[[float], None]) -> TrainedModel:
    """Fit the ensemble's weights by cross-validation, and then the SVMs on all records."""
    counts = {record.key: counts_of(record.text) for record in records}
    splits = list(_splits(records))
    work, done = sum(len(training) for training, _held in splits) + len(records), 0

    def fit_on(training: Sequence[LabelledText]) -> LinearSvms:
        nonlocal done
        before, done = done, done + len(training)
        return fit_svms(
            [counts[record.key] for record in training],
            [record.classes for record in training],
            lambda share: report((before + share * len(training)) / work),
        )

    trials = [trial for training, held in splits for trial in _trials(scheme, fit_on(training), training, held, counts)]
    weights = fit_weights((candidates, record.classes) for record, candidates in trials)
    guesses = {record.key: _top_by_depth(candidates.chances(weights)) for record, candidates in trials}
    return TrainedModel(fit_on(records), weights, frozenset(record.digest for record in records), guesses)


def compare(new: TrainedModel, former: Classifier) -> tuple[float, float]:
    """Score the new and the former model on held-aside records that neither had seen when it predicted them.

    A score is the share of correct first suggestions, over the first three depths.
    """
    stored = former.model.guesses if former.model else {}
    learnt = former.model.learnt if former.model else frozenset()
    records = [
        record
        for record in former.records
        if record.key in new.guesses and (record.key in stored or record.digest not in learnt)
    ]
    guesses = dict(stored)
    for fold in sorted({_fold(record) for record in records if record.key not in stored}):
        # The former model gets the same neighbours as the new one had: the records outside this fold.
        blind = Classifier(former.scheme, [other for other in former.records if _fold(other) != fold], former.model)
        for record in records:
            if _fold(record) == fold and record.key not in stored:
                guesses[record.key] = _top_by_depth(blind.assess(record.text).chances)
    return _score(records, new.guesses), _score(records, guesses)


def _fold(record: LabelledText) -> int:
    """Return a record's fold, which is stable, so that every version is tested on the same records."""
    return crc32(record.key.encode()) % FOLDS


def _splits(records: Sequence[LabelledText]) -> Iterator[tuple[list[LabelledText], list[LabelledText]]]:
    tried = 0
    for fold in range(FOLDS):
        held = [record for record in records if _fold(record) == fold]
        if tried < ENOUGH_HELD_ASIDE and 0 < len(held) < len(records):
            yield [record for record in records if _fold(record) != fold], held
            tried += len(held)


def _trials(
    scheme: Scheme,
    svms: LinearSvms,
    training: Sequence[LabelledText],
    held: Sequence[LabelledText],
    counts: Mapping[str, Counts],
) -> Iterator[tuple[LabelledText, Candidates]]:
    neighbours = NearestNeighbours(training)
    for record in held:
        margins = svms.margins(svms.vector(counts[record.key]))
        match = lexicon_of(scheme, record.language).match(record.text)
        yield record, Candidates.of(margins, match, votes(neighbours.nearest(record.text))[0], svms.sizes)


def _top_by_depth(chances: Mapping[str, float]) -> list[str]:
    levels = ([digits for digits in chances if len(digits) == depth] for depth in DEPTHS)
    return [max(level, key=chances.__getitem__, default="") for level in levels]


def _score(records: Sequence[LabelledText], guesses: Mapping[str, list[str]]) -> float:
    marks = [
        guess in record.classes
        for record in records
        for depth, guess in zip(DEPTHS, guesses[record.key], strict=True)
        if depth <= max(map(len, record.classes))
    ]
    return sum(marks) / max(len(marks), 1)
