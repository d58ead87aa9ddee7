"""Finds what a typed word may mean: the lemmas and spellings that the archive holds for it, in any language."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

from ingest.text.analysis import fold, guess_lemma, lower
from search.indexing.word_forms import form_term
from search.models import Index, WordForm

MAX_LEMMAS = 8
MAX_SPELLINGS = 48
"""How many ways of putting carons back are tried, those with the fewest first."""
SOUTH_SLAVIC = {"c": "č", "s": "š", "z": "ž"}
MARKS = {
    "sl": SOUTH_SLAVIC,
    **dict.fromkeys(("hr", "sr", "bs"), SOUTH_SLAVIC | {"d": "đ"}),
    "de": {"a": "ä", "o": "ö", "u": "ü"},
    "hu": {"a": "á", "e": "é", "i": "í", "o": "ó", "u": "ü"},
    "tr": {"c": "ç", "g": "ğ", "i": "ı", "o": "ö", "s": "ş", "u": "ü"},
}
SELDOM_TWO_WORDS = 6
"""From this length on, a word without its carons is the same word written carelessly, not another, like kos and koš."""


class WordFormRow(NamedTuple):
    form: str
    language: str
    lemma: str


@dataclass(frozen=True, slots=True)
class Expansion:
    lemmas: tuple[str, ...]
    forms: tuple[str, ...]
    """The terms of the typed form itself: with carons only that spelling, without them any."""


class QueryExpander:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._meanings: dict[str, Expansion] = {}

    @cached_property
    def languages(self) -> list[str]:
        return sorted(self.index.languages.values_list("code", flat=True))

    def meaning(self, word: str) -> Expansion:
        self.look_up([word])
        return self._meanings[word]

    def look_up(self, words: Iterable[str]) -> None:
        """Many words in one database query."""
        guesses = {word: self._guesses(word) for word in set(words) - set(self._meanings)}
        asked = {fold(word) for word in guesses} | {fold(lemma) for found in guesses.values() for _, lemma in found}
        rows: dict[str, list[WordFormRow]] = defaultdict(list)
        held = WordForm.objects.filter(index=self.index, folded__in=asked)
        for folded, *row in held.values_list("folded", "form", "language", "lemma"):
            rows[folded].append(WordFormRow(*row))
        for word, guessed in guesses.items():
            self._meanings[word] = _meaning(word, guessed, rows)

    def _guesses(self, word: str) -> list[tuple[str, str]]:
        """Languages and lemmas. Lemmatisers fail on words without carons, so they are also asked with carons back."""
        return [
            (language, guess_lemma(spelling, language))
            for language in self.languages
            for spelling in _spellings(lower(word, language), MARKS.get(language, {}))
        ]


def _spellings(word: str, marks: dict[str, str]) -> Iterable[str]:
    places = [at for at, letter in enumerate(word) if letter in marks] if word.isascii() else []
    chosen = (some for count in range(len(places) + 1) for some in combinations(places, count))
    for some in islice(chosen, MAX_SPELLINGS):
        yield "".join(marks[letter] if at in some else letter for at, letter in enumerate(word))


def _meaning(word: str, guessed: list[tuple[str, str]], rows: dict[str, list[WordFormRow]]) -> Expansion:
    typed, folded = lower(word, ""), fold(word)
    alike = sorted(rows[folded], key=lambda row: (row.form != typed, row))
    spelled = [row for row in alike if typed == folded or row.form == lower(word, row.language)]
    guesses = [lemma for language, lemma in guessed if WordFormRow(lemma, language, lemma) in rows[fold(lemma)]]
    meant = alike if len(typed) >= SELDOM_TWO_WORDS or not (spelled or guesses) else spelled
    lemmas = dict.fromkeys([*(row.lemma for row in meant), *guesses]) or {typed: None}
    forms = dict.fromkeys(form_term(row.form) for row in spelled) or {form_term(typed): None}
    return Expansion(tuple(lemmas)[:MAX_LEMMAS], tuple(forms)[:MAX_LEMMAS])
