"""Fitting a model, and trying it on records held aside."""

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
"""One fold after another is held aside until so many records were."""
DEPTHS = range(1, FLAT_DEPTH + 1)


def learn(scheme: Scheme, records: Sequence[LabelledText], report: Callable[[float], None]) -> TrainedModel:
    """Weigh the methods on records held aside, and then fit the machines to all."""
    counts = {record.key: counts_of(record.text) for record in records}
    splits = list(_splits(records))
    work, done = sum(len(taught) for taught, _held in splits) + len(records), 0

    def machines_of(taught: Sequence[LabelledText]) -> LinearSvms:
        nonlocal done
        before, done = done, done + len(taught)
        return fit_svms(
            [counts[record.key] for record in taught],
            [record.classes for record in taught],
            lambda share: report((before + share * len(taught)) / work),
        )

    trials = [one for taught, held in splits for one in _trials(scheme, machines_of(taught), taught, held, counts)]
    weights = fit_weights((candidates, record.classes) for record, candidates in trials)
    guesses = {record.key: _firsts(candidates.chances(weights)) for record, candidates in trials}
    return TrainedModel(machines_of(records), weights, frozenset(record.digest for record in records), guesses)


def compare(new: TrainedModel, former: Classifier) -> tuple[float, float]:
    """The scores of both on the new model's records held aside, which neither had seen when it guessed.

    A score is the share of right first suggestions, over the first three depths.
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
        # It may consult the same records as the new model did.
        blind = Classifier(former.scheme, [one for one in former.records if _fold(one) != fold], former.model)
        for record in records:
            if _fold(record) == fold and record.key not in stored:
                guesses[record.key] = _firsts(blind.assess(record.text).chances)
    return _score(records, new.guesses), _score(records, guesses)


def _fold(record: LabelledText) -> int:
    """It never changes, so that every version is tried on the same records."""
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
    machines: LinearSvms,
    taught: Sequence[LabelledText],
    held: Sequence[LabelledText],
    counts: Mapping[str, Counts],
) -> Iterator[tuple[LabelledText, Candidates]]:
    neighbours = NearestNeighbours(taught)
    for record in held:
        margins = machines.margins(machines.vector(counts[record.key]))
        match = lexicon_of(scheme, record.language).match(record.text)
        yield record, Candidates.of(margins, match, votes(neighbours.nearest(record.text))[0], machines.sizes)


def _firsts(chances: Mapping[str, float]) -> list[str]:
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
