"""Query expansion: the lemmas and spellings that the archive holds for a typed word, in any language."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

from ingest.bulk import batched
from ingest.text.analysis import fold, guess_lemma, lower
from ingest.text.unknown_words import DICTIONARIES, cases_of, is_known, stems_of
from search.indexing.word_forms import form_term
from search.models import Index, WordForm

MAX_LEMMAS = 10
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
MIN_NAME = 5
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
    guesses: frozenset[str]
    """Its form and all the lemmas that it may have, folded, whether or not the archive holds them."""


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
        """Expand the words in few database queries, and cache the results."""
        guesses = {word: self._guesses(word) for word in set(words) - set(self._expansions)}
        cases = {word: self._cases(word, guessed) for word, guessed in guesses.items()}
        asked = {fold(spelling) for word in guesses for spelling in (word, *_other_dj(word))}
        asked |= {fold(lemma) for found in guesses.values() for _, lemma in found}.union(*cases.values())
        rows: dict[str, list[WordFormRow]] = defaultdict(list)
        for batch in batched(asked, 900):
            held = WordForm.objects.filter(index=self.index, folded__in=batch)
            for folded, *row in held.values_list("folded", "form", "language", "lemma"):
                rows[folded].append(WordFormRow(*row))
        for word, guessed in guesses.items():
            self._expansions[word] = _expansion(word, guessed, cases[word], rows)

    def _cases(self, word: str, guessed: list[tuple[str, str]]) -> set[str]:
        """Return the folded forms that may be other cases of the word, if it is a name."""
        declined = [(language, lemma) for language, lemma in guessed if language in DICTIONARIES]
        if not (declined and word.isalpha()):
            return set()
        known = [lemma for language, lemma in declined if is_known(lemma, language)]
        stems = [lemma for lemma in known if len(lemma) >= MIN_NAME] if known else stems_of(fold(word))
        return {case for stem in stems for case in cases_of(fold(stem))}

    def _guesses(self, word: str) -> list[tuple[str, str]]:
        """Guess (language, lemma) pairs. Lemmatisers need carons, so spellings with carons restored are tried too."""
        return [
            (language, guess_lemma(spelling, language))
            for language in self.languages
            for typed in (lower(word, language), *_other_dj(word))
            for spelling in _spellings(typed, MARKS.get(language, {}))
        ]


def _spellings(word: str, marks: dict[str, str]) -> Iterable[str]:
    places = [at for at, letter in enumerate(word) if letter in marks] if word.isascii() else []
    chosen = (some for count in range(len(places) + 1) for some in combinations(places, count))
    for some in islice(chosen, MAX_SPELLINGS):
        yield "".join(marks[letter] if at in some else letter for at, letter in enumerate(word))


def _other_dj(word: str) -> list[str]:
    """Return the word with `đ` for `dj`, or the other way round, if it has either."""
    typed = lower(word, "")
    return [other for other in (typed.replace("dj", "đ"), typed.replace("đ", "dj")) if other != typed]


def _expansion(
    word: str, guessed: list[tuple[str, str]], cases: set[str], rows: dict[str, list[WordFormRow]]
) -> Expansion:
    typed, folded = lower(word, ""), fold(word)
    alike = sorted(rows[folded], key=lambda row: (row.form != typed, row))
    spelled = [row for row in alike if typed == folded or row.form == lower(word, row.language)]
    guesses = [lemma for language, lemma in guessed if WordFormRow(lemma, language, lemma) in rows[fold(lemma)]]
    meant = alike if len(typed) >= IGNORE_CARONS_FROM or not (spelled or guesses) else spelled
    respelled = [row for other in _other_dj(word) for row in rows[fold(other)] if ("đ" in row.form) == ("đ" in other)]
    own = [*(row.lemma for row in (*meant, *respelled)), *guesses]
    lemmas = dict.fromkeys([*own, *_joined(own, [row for case in sorted(cases) for row in rows[case]])]) or {
        typed: None
    }
    forms = dict.fromkeys(form_term(row.form) for row in spelled) or {form_term(typed): None}
    possible = frozenset(map(fold, [word, *own, *(lemma for _language, lemma in guessed)]))
    return Expansion(tuple(lemmas)[:MAX_LEMMAS], tuple(forms)[:MAX_LEMMAS], possible)


def _joined(own: list[str], cases: list[WordFormRow]) -> list[str]:
    """Return the lemmas of a word's other cases that are the same word. Two words of the dictionary never are."""
    declined = sorted(row for row in cases if row.language in DICTIONARIES)
    has_known = any(is_known(lemma, row.language) for row in declined[:1] for lemma in own)
    return [
        row.lemma
        for row in declined
        if not is_known(row.lemma, row.language) or not (has_known or row.form != row.lemma)
    ]
