"""Suggested classes for a text, each as deep as the evidence allows."""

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
UTILITY = (1, 3.2, 4.2, 4.9, 5.4, 5.7, 6)
"""The utility of a correct class, by its depth. So 638.1 is preferred to 63 if it is about two thirds as likely."""
MIN_FIRST_SCORE = 0.2
MIN_SCORE = 0.03
SCORE_DIGITS = 4
SIMILAR_SHOWN = 3
MIN_SIMILARITY = 0.15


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
    """Similar records in this class. Those with a `resource_id` may be shown only as the access policy allows."""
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
    """Add words, similar records and auxiliaries, which doubles the cost."""
    resource_id: str = ""
    """The text's own resource, whose approved classes must not count as evidence."""
    ruled_out: Collection[str] = ()
    """Notations that a librarian rejected. Their descendants are ruled out too."""


def suggest_for(content: Content) -> list[Suggestion]:
    return suggest(current_classifier(), text_of_page(content), SuggestOptions())


def suggest_for_lemmas(counts: Mapping[str, float], language: str, limit: int = LIMIT) -> list[Suggestion]:
    """Suggest classes for a bag of lemmas with counts or weights, such as a cluster's."""
    return suggest(current_classifier(), text_of_lemmas(counts, language), SuggestOptions(limit))


def suggest(classifier: Classifier, text: ClassifierText, options: SuggestOptions) -> list[Suggestion]:
    """Suggest classes, the likeliest first. Too little text or evidence gives none."""
    assessment = classifier.assess(text, other_than=options.resource_id).without(map(digits_of, options.ruled_out))
    chances = assessment.chances
    if options.depth:
        chosen = [digits for digits in assessment.ranked(options.depth) if round(chances[digits], SCORE_DIGITS)]
    else:
        chosen = sorted(_distinct(classifier, chances), key=lambda digits: -chances[digits])
        chosen = chosen if chosen and chances[chosen[0]] >= MIN_FIRST_SCORE else []
    auxiliaries = auxiliaries_of(text) if options.explained and chosen else ()
    return [_suggestion(classifier, assessment, digits, options, auxiliaries) for digits in chosen[: options.limit]]


def _distinct(classifier: Classifier, chances: Mapping[str, float]) -> Iterator[str]:
    """Yield classes by expected utility, skipping the ancestors and descendants of those already yielded."""
    utility = {
        digits: chance * UTILITY[min(len(digits), len(UTILITY)) - 1]
        for digits, chance in chances.items()
        if chance >= MIN_SCORE and classifier.is_class(digits)
    }
    taken: list[str] = []
    for digits in sorted(utility, key=lambda digits: (-utility[digits], digits)):
        if not any(digits.startswith(other) or other.startswith(digits) for other in taken):
            taken.append(digits)
            yield digits


def _suggestion(
    classifier: Classifier, assessment: Assessment, digits: str, options: SuggestOptions, auxiliaries: tuple[str, ...]
) -> Suggestion:
    notation, entry = classifier.spelling(digits), classifier.scheme.classes.get(digits)
    label = classifier.scheme.label(notation, get_language() or settings.LANGUAGE_CODE) or notation
    uri = entry.uri if entry and entry.uri else f"{settings.HRAMBA_BASE_URL}/udc/{notation}"
    score = round(assessment.chances[digits], SCORE_DIGITS)
    if not options.explained:
        return Suggestion(notation, label, score, uri)
    similar = [
        record for record, similarity in assessment.nearest if digits in record.classes and similarity >= MIN_SIMILARITY
    ]
    words = tuple(classifier.words_for(assessment, digits))
    return Suggestion(notation, label, score, uri, words, tuple(similar[:SIMILAR_SHOWN]), auxiliaries)
