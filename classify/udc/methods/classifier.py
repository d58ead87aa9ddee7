"""The classifier, which combines the lexicon, the nearest neighbours and the trained model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from classify.learning.features import FeatureVector, counts_of
from classify.learning.texts import ClassifierText, text_of
from classify.learning.trained_model import TrainedModel
from classify.udc.methods.ensemble import Candidates
from classify.udc.methods.lexicon import lexicon_of
from classify.udc.methods.neighbours import LabelledText, Near, NearestNeighbours, votes
from classify.udc.notation import cut, digits_of, lineage
from classify.udc.scheme import Scheme

FOREIGN, FAMILIAR = 0.25, 0.55
"""The model's weight rises from 0 to 1 between these shares of known n-grams, so a Finnish model ignores Slovene."""
WORDS_SHOWN = 6
UNKNOWN = "und"


@dataclass(frozen=True, slots=True)
class Assessment:
    text: ClassifierText
    chances: dict[str, float]
    """Probabilities by class. No class is likelier than its parent."""
    nearest: list[Near]
    vector: FeatureVector | None

    def without(self, ruled_out: Iterable[str]) -> "Assessment":
        """Remove these classes and their descendants, and subtract their probability from their ancestors."""
        chances = self.chances
        for excluded in sorted(ruled_out):
            lost = chances.get(excluded, 0)
            chances = {
                digits: chance - lost * excluded.startswith(digits)
                for digits, chance in chances.items()
                if not digits.startswith(excluded)
            }
        return self if chances is self.chances else replace(self, chances=_consistent(chances))

    def ranked(self, depth: int) -> list[str]:
        level = [digits for digits in self.chances if len(digits) == depth]
        return sorted(level, key=lambda digits: (-self.chances[digits], digits))


class Classifier:
    def __init__(
        self,
        scheme: Scheme,
        records: Sequence[LabelledText] = (),
        model: TrainedModel | None = None,
        version: int | None = None,
    ) -> None:
        self.scheme, self.records, self.model, self.version = scheme, records, model, version
        self.neighbours = NearestNeighbours(records)

    def read(self, title: str, body: str = "", language: str = "") -> ClassifierText:
        """Analyse a text. If it is too short to show its language, take the one that the lexicon matches best."""
        text = text_of(title, body, language, fallback=UNKNOWN)
        if text.language != UNKNOWN:
            return text
        readings = [text_of(title, body, candidate) for candidate in dict.fromkeys([self._usual_language, "sl", "en"])]
        known = [lexicon_of(self.scheme, reading.language).match(reading).total for reading in readings]
        return readings[known.index(max(known)) if max(known) >= known[0] + 1 else 0]

    def assess(self, text: ClassifierText, *, other_than: str = "") -> Assessment:
        """Estimate each class's probability. `other_than` is the key of the text's own record, which gets no vote."""
        if text.too_short:
            return Assessment(text, {}, [], None)
        match = lexicon_of(self.scheme, text.language).match(text)
        nearest = self.neighbours.nearest(text, other_than=other_than)
        chances, vector = _with_votes(match.chances(), nearest), None
        if self.model:
            svms = self.model.svms
            vector = svms.vector(counts_of(text))
            if trust := min(1, max(0, (vector.familiar - FOREIGN) / (FAMILIAR - FOREIGN))):
                candidates = Candidates.of(svms.margins(vector), match, votes(nearest)[0], svms.sizes)
                unlearnt = [near for near in nearest if near[0].digest not in self.model.learnt]
                trained = _with_votes(candidates.chances(self.model.weights), unlearnt)
                chances = _weighted_sum((trained, trust), (chances, 1 - trust))
            vector = vector if trust else None
        return Assessment(text, _consistent(chances), nearest, vector)

    def words_for(self, assessment: Assessment, digits: str) -> list[str]:
        """Return the text's words that give most evidence for a class, by any of the methods."""
        text = assessment.text
        evidence = [
            (lexicon_of(self.scheme, text.language).words_for(text, digits), 1.0),
            (self.neighbours.words_for(text, assessment.nearest, digits), 1.0),
        ]
        if self.model and assessment.vector:
            evidence.append((self.model.svms.words_for(text, assessment.vector, digits), 2.0))
        weights = _weighted_sum(*evidence)
        best = sorted(weights, key=lambda word: (-weights[word], word))[:WORDS_SHOWN]
        return [word for word in best if weights[word] > max(0, weights[best[0]] / 6)]

    def spelling(self, digits: str) -> str:
        """Return the notation as the scheme, or else the catalogue, writes it: digits alone do not give 65.01."""
        if digits in self.scheme.classes or digits not in self._spellings:
            return self.scheme.spelling(digits)
        return cut(self._spellings[digits], len(digits))

    def is_class(self, digits: str) -> bool:
        """Tell whether the digits are a class in use, and not only a prefix of one, like 03 of 030."""
        return digits in self.scheme.classes or digits in self._assigned

    @cached_property
    def _usual_language(self) -> str:
        languages = Counter(record.language for record in self.records)
        return languages.most_common(1)[0][0] if languages else "sl"

    @cached_property
    def _assigned(self) -> dict[str, str]:
        return {digits_of(notation): notation for record in self.records for notation in record.notations}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {wider: notation for digits, notation in self._assigned.items() for wider in lineage(digits)}


def _with_votes(chances: dict[str, float], nearest: list[Near]) -> dict[str, float]:
    """Mix in the neighbours' votes. The nearer the neighbours, the less the other methods weigh."""
    if not nearest:
        return chances
    shares, remainder = votes(nearest)
    return _weighted_sum((shares, 1), (chances, remainder))


def _weighted_sum(*parts: tuple[dict[str, float], float]) -> dict[str, float]:
    mixed: dict[str, float] = defaultdict(float)
    for values, share in parts:
        for key, value in values.items() if share else ():
            mixed[key] += share * value
    return dict(mixed)


def _consistent(chances: dict[str, float]) -> dict[str, float]:
    """Raise each parent, in place, to the probability of its likeliest child, and return the classes above zero."""
    for digits, chance in list(chances.items()):
        while (digits := digits[:-1]) and chances.get(digits, 0) < chance:
            chances[digits] = chance
    return {digits: chance for digits, chance in chances.items() if chance > 0}
