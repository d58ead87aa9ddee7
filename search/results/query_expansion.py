"""Query expansion: the lemmas and spellings that the archive holds for a typed word, in any language."""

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
IGNORE_CARONS_FROM = 6
"""From this length on, words that differ only in carons count as one. Shorter ones may not be, like kos and koš."""


class WordFormRow(NamedTuple):
    form: str
    language: str
    lemma: str


@dataclass(frozen=True, slots=True)
class Expansion:
    lemmas: tuple[str, ...]
    forms: tuple[str, ...]
    """The terms of the typed form: only that spelling if it has carons, and any spelling if it has none."""


class QueryExpander:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._expansions: dict[str, Expansion] = {}

    @cached_property
    def languages(self) -> list[str]:
        return sorted(self.index.languages.values_list("code", flat=True))

    def expand(self, word: str) -> Expansion:
        self.look_up([word])
        return self._expansions[word]

    def look_up(self, words: Iterable[str]) -> None:
        """Expand the words in one database query, and cache the results."""
        guesses = {word: self._guesses(word) for word in set(words) - set(self._expansions)}
        asked = {fold(word) for word in guesses} | {fold(lemma) for found in guesses.values() for _, lemma in found}
        rows: dict[str, list[WordFormRow]] = defaultdict(list)
        held = WordForm.objects.filter(index=self.index, folded__in=asked)
        for folded, *row in held.values_list("folded", "form", "language", "lemma"):
            rows[folded].append(WordFormRow(*row))
        for word, guessed in guesses.items():
            self._expansions[word] = _expansion(word, guessed, rows)

    def _guesses(self, word: str) -> list[tuple[str, str]]:
        """Guess (language, lemma) pairs. Lemmatisers need carons, so spellings with carons restored are tried too."""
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


def _expansion(word: str, guessed: list[tuple[str, str]], rows: dict[str, list[WordFormRow]]) -> Expansion:
    typed, folded = lower(word, ""), fold(word)
    alike = sorted(rows[folded], key=lambda row: (row.form != typed, row))
    spelled = [row for row in alike if typed == folded or row.form == lower(word, row.language)]
    guesses = [lemma for language, lemma in guessed if WordFormRow(lemma, language, lemma) in rows[fold(lemma)]]
    meant = alike if len(typed) >= IGNORE_CARONS_FROM or not (spelled or guesses) else spelled
    lemmas = dict.fromkeys([*(row.lemma for row in meant), *guesses]) or {typed: None}
    forms = dict.fromkeys(form_term(row.form) for row in spelled) or {form_term(typed): None}
    return Expansion(tuple(lemmas)[:MAX_LEMMAS], tuple(forms)[:MAX_LEMMAS])
