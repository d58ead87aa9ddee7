"""Classes for a text, each as deep as the evidence allows."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from django.conf import settings
from django.utils.translation import get_language

from classify.learning.texts import ClassifierText, text_of_lemmas, text_of_page
from classify.udc.auxiliaries import auxiliaries_of
from classify.udc.current_classifier import current_classifier
from classify.udc.methods.classifier import Assessment, Classifier
from classify.udc.methods.neighbours import LabelledText
from classify.udc.notation import digits_of
from ingest.text.content import Content

LIMIT = 5
WORTH = (1, 3.2, 4.2, 4.9, 5.4, 5.7, 6)
"""What a right class is worth, by its digits. So 638.1 is given before 63 if it is about two thirds as likely."""
LEAST_FOR_FIRST = 0.2
LEAST = 0.03
SCORE_DIGITS = 4
SIMILAR_SHOWN = 3
LEAST_LIKENESS = 0.15


@dataclass(frozen=True, slots=True)
class Suggestion:
    notation: str
    label: str
    """In the active language."""
    score: float
    """The chance that a cataloguer gives this class or one below it."""
    uri: str
    words: tuple[str, ...] = ()
    similar: tuple[LabelledText, ...] = ()
    """Records in this class. Those with a `resource_id` may be shown only as the access policy allows."""
    auxiliaries: tuple[str, ...] = ()

    def as_json(self) -> dict[str, object]:
        return {
            "notation": self.notation,
            "label": self.label,
            "score": self.score,
            "uri": self.uri,
            "words": list(self.words),
            "auxiliaries": list(self.auxiliaries),
        }


@dataclass(frozen=True, slots=True)
class SuggestOptions:
    limit: int = LIMIT
    depth: int | None = None
    """Rank the classes of so many digits, however unsure."""
    explained: bool = True
    """With words, similar records and auxiliaries, which cost as much again."""
    resource_id: str = ""
    """What the text is of, so that its own approved classes do not speak for themselves."""
    ruled_out: Collection[str] = ()
    """Notations that a librarian rejected, with all below them."""


def suggest_for(content: Content, limit: int = LIMIT) -> list[Suggestion]:
    return suggest(current_classifier(), text_of_page(content), SuggestOptions(limit))


def suggest_for_lemmas(counts: Mapping[str, float], language: str, limit: int = LIMIT) -> list[Suggestion]:
    """For a bag of lemmas with counts or weights, such as a cluster's."""
    return suggest(current_classifier(), text_of_lemmas(counts, language), SuggestOptions(limit))


def suggest(classifier: Classifier, text: ClassifierText, asked: SuggestOptions) -> list[Suggestion]:
    """The likeliest first. With too little text or evidence, none."""
    assessment = classifier.assess(text, other_than=asked.resource_id).without(map(digits_of, asked.ruled_out))
    if asked.depth:
        chosen = [one for one in assessment.ranked(asked.depth) if round(assessment.chances[one], SCORE_DIGITS)]
    else:
        chosen = list(_distinct(classifier, assessment.chances))
        chosen.sort(key=lambda digits: -assessment.chances[digits])
        chosen = chosen if chosen and assessment.chances[chosen[0]] >= LEAST_FOR_FIRST else []
    auxiliaries = auxiliaries_of(text) if asked.explained and chosen else ()
    return [_suggestion(classifier, assessment, digits, asked, auxiliaries) for digits in chosen[: asked.limit]]


def _distinct(classifier: Classifier, chances: Mapping[str, float]) -> Iterator[str]:
    """The most worthwhile classes, none of them above or below another."""
    worth = {
        digits: chance * WORTH[min(len(digits), len(WORTH)) - 1]
        for digits, chance in chances.items()
        if chance >= LEAST and classifier.is_class(digits)
    }
    taken: list[str] = []
    for digits in sorted(worth, key=lambda digits: (-worth[digits], digits)):
        if not any(digits.startswith(other) or other.startswith(digits) for other in taken):
            taken.append(digits)
            yield digits


def _suggestion(
    classifier: Classifier, assessment: Assessment, digits: str, asked: SuggestOptions, auxiliaries: tuple[str, ...]
) -> Suggestion:
    notation, entry = classifier.spelling(digits), classifier.scheme.classes.get(digits)
    label = classifier.scheme.label(notation, get_language() or settings.LANGUAGE_CODE) or notation
    uri = entry.uri if entry and entry.uri else f"{settings.HRAMBA_BASE_URL}/udc/{notation}"
    score = round(assessment.chances[digits], SCORE_DIGITS)
    if not asked.explained:
        return Suggestion(notation, label, score, uri)
    similar = [one for one, likeness in assessment.nearest if digits in one.classes and likeness >= LEAST_LIKENESS]
    words = tuple(classifier.words_for(assessment, digits))
    return Suggestion(notation, label, score, uri, words, tuple(similar[:SIMILAR_SHOWN]), auxiliaries)
