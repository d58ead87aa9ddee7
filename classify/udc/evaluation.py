"""How often the suggestions agree with cataloguers, by depth."""

from collections.abc import Iterable
from dataclasses import dataclass

from classify.udc.methods.classifier import Classifier
from classify.udc.notation import classes_of
from classify.udc.readers.records import LabelledRecord

DEPTHS = (1, 2, 3, 4)
CONFIDENT = 0.8


@dataclass(slots=True)
class DepthScores:
    """The counts at one depth, over the records that have a class so deep."""

    records: int = 0
    first: int = 0
    first_three: int = 0
    confident: int = 0
    """Suggestions that scored `CONFIDENT` or more."""
    confident_right: int = 0

    def as_json(self) -> dict[str, float | None]:
        return {
            "records": self.records,
            "first": _share(self.first, self.records),
            "first_three": _share(self.first_three, self.records),
            "confident": self.confident,
            "confident_right": _share(self.confident_right, self.confident),
        }


def evaluate(classifier: Classifier, records: Iterable[LabelledRecord]) -> dict[int, DepthScores]:
    """Score the classifier by depth. A record's true classes are the prefixes of its notations' leading numbers."""
    scores = {depth: DepthScores() for depth in DEPTHS}
    for record in records:
        assessment = classifier.assess(classifier.read(record.title, record.text, record.language))
        right = classes_of(record.notations)
        for depth in DEPTHS[: max(map(len, right))]:
            ranked, at_depth = assessment.ranked(depth), scores[depth]
            confident = [digits for digits in ranked if assessment.chances[digits] >= CONFIDENT]
            at_depth.records += 1
            at_depth.first += not right.isdisjoint(ranked[:1])
            at_depth.first_three += not right.isdisjoint(ranked[:3])
            at_depth.confident += len(confident)
            at_depth.confident_right += len(right.intersection(confident))
    return scores


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
