"""Text analysis: each word's form, lemma and position, and whether it is a content word."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings

from ingest.text import classla, lemmagen
from ingest.text.content import Passage
from ingest.text.words import clean, fold, lower, spans, split

__all__ = [
    "AnalysedWord",
    "analyse",
    "analyse_all",
    "analyser_name",
    "clean",
    "fold",
    "guess_lemma",
    "lower",
    "require_analyser",
    "spans",
    "split",
]


@dataclass(frozen=True, slots=True)
class AnalysedWord:
    form: str
    """As written."""
    lemma: str
    """In lower case."""
    position: int
    content: bool


def analyser_name() -> str:
    """Return the analyser in use. A document that records another one is due for analysis again."""
    return str(settings.HRAMBA_ANALYSER)


def require_analyser() -> None:
    """Raise `Unavailable` if the chosen analyser is missing, so that a run fails once and not for each page."""
    if analyser_name() == "classla":
        classla.installed_languages()


def analyse(text: str, language: str) -> list[AnalysedWord]:
    [passage] = analyse_all([text], language)
    found = zip(split(passage.text), passage.lemmas.split(), passage.flags, strict=True)
    return [AnalysedWord(form, lemma, position, bool(flag)) for position, (form, lemma, flag) in enumerate(found)]


def analyse_all(texts: Sequence[str], language: str) -> list[Passage]:
    """Analyse many texts at once, without an object for each word."""
    analyser = classla if analyser_name() == "classla" else lemmagen
    passages: list[Passage] = analyser.analyse([clean(text) for text in texts], language)
    return passages


def guess_lemma(word: str, language: str) -> str:
    """Return the lemma of a word without context, such as a query term. Never loads classla."""
    return lemmagen.lemma_of(lower(clean(word), language), language)
