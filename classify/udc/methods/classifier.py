"""The three methods together."""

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
"""Between these shares of known n-grams the model gains its say. So one trained on Finnish leaves Slovene alone."""
WORDS_SHOWN = 6
UNKNOWN = "und"


@dataclass(frozen=True, slots=True)
class Assessment:
    text: ClassifierText
    chances: dict[str, float]
    """No class is likelier than the one above it."""
    nearest: list[Near]
    vector: FeatureVector | None

    def without(self, ruled_out: Iterable[str]) -> "Assessment":
        """Without these classes and all below them. What spoke for them no longer speaks for those above."""
        chances = self.chances
        for closed in sorted(ruled_out):
            lost = chances.get(closed, 0)
            chances = {
                digits: chance - lost * closed.startswith(digits)
                for digits, chance in chances.items()
                if not digits.startswith(closed)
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
        """A text too short to show its language is taken in the one whose words the scheme knows best."""
        text = text_of(title, body, language, fallback=UNKNOWN)
        if text.language != UNKNOWN:
            return text
        readings = [text_of(title, body, one) for one in dict.fromkeys([self._usual_language, "sl", "en"])]
        known = [lexicon_of(self.scheme, one.language).match(one).total for one in readings]
        return readings[known.index(max(known)) if max(known) >= known[0] + 1 else 0]

    def assess(self, text: ClassifierText, *, other_than: str = "") -> Assessment:
        """`other_than` is the key of the text's own record, which must not vote for itself."""
        if text.too_short:
            return Assessment(text, {}, [], None)
        match = lexicon_of(self.scheme, text.language).match(text)
        nearest = self.neighbours.nearest(text, other_than=other_than)
        chances, vector = _with_votes(match.chances(), nearest), None
        if self.model:
            machines = self.model.machines
            vector = machines.vector(counts_of(text))
            if trust := min(1, max(0, (vector.familiar - FOREIGN) / (FAMILIAR - FOREIGN))):
                candidates = Candidates.of(machines.margins(vector), match, votes(nearest)[0], machines.sizes)
                unlearnt = [near for near in nearest if near[0].digest not in self.model.learnt]
                trained = _with_votes(candidates.chances(self.model.weights), unlearnt)
                chances = _mixed((trained, trust), (chances, 1 - trust))
            vector = vector if trust else None
        return Assessment(text, _consistent(chances), nearest, vector)

    def words_for(self, assessment: Assessment, digits: str) -> list[str]:
        """The text's words that speak most for a class, by any of the methods."""
        text = assessment.text
        said = [
            (lexicon_of(self.scheme, text.language).words_for(text, digits), 1.0),
            (self.neighbours.words_for(text, assessment.nearest, digits), 1.0),
        ]
        if self.model and assessment.vector:
            said.append((self.model.machines.words_for(text, assessment.vector, digits), 2.0))
        weights = _mixed(*said)
        best = sorted(weights, key=lambda word: (-weights[word], word))[:WORDS_SHOWN]
        return [word for word in best if weights[word] > max(0, weights[best[0]] / 6)]

    def spelling(self, digits: str) -> str:
        """As the scheme writes it, or else the catalogue: the points of 65.01 cannot be told from its digits."""
        if digits in self.scheme.classes or digits not in self._spellings:
            return self.scheme.spelling(digits)
        return cut(self._spellings[digits], len(digits))

    def is_class(self, digits: str) -> bool:
        """Whether the digits are a class that is in use, and not only the beginning of one, like 03 of 030."""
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
    """The nearer the records, the less is left to the other methods."""
    shares, doubt = votes(nearest)
    return _mixed((shares, 1), (chances, doubt))


def _mixed(*parts: tuple[dict[str, float], float]) -> dict[str, float]:
    mixed: dict[str, float] = defaultdict(float)
    for values, share in parts:
        for key, value in values.items() if share else ():
            mixed[key] += share * value
    return dict(mixed)


def _consistent(chances: dict[str, float]) -> dict[str, float]:
    for depth in range(max(map(len, chances), default=0), 1, -1):
        for digits in [digits for digits in chances if len(digits) == depth]:
            chances[digits[:-1]] = max(chances.get(digits[:-1], 0), chances[digits])
    return {digits: chance for digits, chance in chances.items() if chance > 0}
