"""Suggested common auxiliaries: the place that a text is clearly about, and its language."""

from functools import cache

from classify.learning.texts import ClassifierText
from classify.udc.outline import LANGUAGE_AUXILIARIES, outline
from ingest.text.lemmagen import lemma_of

MIN_PLACE_WEIGHT = 2
"""The weight of a word in the title, or of one used three times."""
WORDS_FOR_A_LANGUAGE = 25


def auxiliaries_of(text: ClassifierText) -> tuple[str, ...]:
    terms, places = text.words | text.pairs, _places(text.language)
    weights = {notation: sum(terms.get(name, 0) for name in names) for notation, names in places.items()}
    total = sum(weights.values())
    found = [notation for notation, weight in weights.items() if weight >= MIN_PLACE_WEIGHT and weight > 0.6 * total]
    if len(text.words) >= WORDS_FOR_A_LANGUAGE and text.language in LANGUAGE_AUXILIARIES:
        found.append(LANGUAGE_AUXILIARIES[text.language])
    return tuple(found)


@cache
def _places(language: str) -> dict[str, set[str]]:
    return {
        entry.notation: {
            spelling
            for name in map(str.lower, entry.words.get(language, ()))
            for spelling in (name, " ".join(lemma_of(word, language) for word in name.split()))
        }
        for entry in outline()
        if entry.notation.startswith("(")
    }
