"""The default analyser: each word by itself, through LemmaGen's rules or simplemma's dictionaries."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from importlib.resources import files
from operator import iadd

from ingest.text import words
from ingest.text.content import Passage
from ingest.text.lemmagen_rules import LemmaRules

LEMMAGEN_LANGUAGES = frozenset(
    {"sl", "hr", "sr", "en", "de", "it", "hu", "bg", "cs", "es", "et", "fr", "ro", "sk", "uk"}
)
"""LemmaGen's other models (fa, mk, pl, ru) are for non-commercial use only."""
SIMPLEMMA_LANGUAGES = frozenset({"tr", "fi"})
INFLECTED_NAMES = frozenset({"sl", "hr", "sr", "bs"})
"""Languages where a capital inside a sentence marks a name, which has its own rules: Evropi is not from evropiti."""
SAME_RULES = {"bs": "hr"}
SAME_FUNCTION_WORDS = {"bs": "hr", "sr": "hr"}
MAX_CACHED_WORDS = 150_000
"""How many words' analyses are cached, over all languages: about 40 MB."""

SLOVENE_CORRECTIONS = {
    "s": "z", "h": "k", "vse": "ves", "neki": "nek", "mogoče": "mogoče", "the": "the", "eee": "eee", "eem": "eem",
}  # fmt: skip
"""Common words of which the rules give a wrong lemma, or the rarer of two."""

_SERBIAN_LATIN = str.maketrans(
    dict(zip("абвгдђежзијклмнопрстћуфхцчш", "abvgdđežzijklmnoprstćufhcčš", strict=True), љ="lj", њ="nj", џ="dž")
)

_DIGIT = re.compile(r"\d")
_BEFORE_A_CAPITAL = re.compile(r" (?=[A-ZČŠŽĆĐ][a-zčšžćđ])(?<=[\w,] )")
_NAME = "\1"
"""Marks a piece that begins with a name. Clean text has no such character."""

Analysed = tuple[str, str, str]
"""Forms, lemmas and flags."""


def analyse(texts: Sequence[str], language: str) -> list[Passage]:
    lexicon = _lexicon(language)
    return [_passage(text, lexicon) for text in texts]


def lemma_of(form: str, language: str, *, name: bool = False) -> str:
    """Return the lemma of a lower-case word, or the word itself in a language without rules."""
    if language == "sr":
        form = form.translate(_SERBIAN_LATIN)
    if language == "sl" and form in SLOVENE_CORRECTIONS:
        return SLOVENE_CORRECTIONS[form]
    if len(form) < 2 or not form.isalpha():
        return form
    lemma = _rules(language)(form.capitalize() if name else form)
    if not lemma.islower():
        lemma = words.lower(lemma, language)
    # The rules take the end of an abbreviation, such as EU, for an inflection.
    return lemma if len(lemma) > 1 and lemma.isalpha() else form


@cache
def function_words(language: str) -> frozenset[str]:
    path = files("ingest.text") / "function_words" / f"{SAME_FUNCTION_WORDS.get(language, language)}.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if language.isalpha() and path.is_file() else []
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


class _Lexicon(dict[str, Analysed | None]):
    """A cache of analyses, keyed by the text between two spaces. Most of a page costs one look-up a word."""

    __slots__ = ("function_words", "language", "words")

    def __init__(self, language: str) -> None:
        self.language, self.function_words, self.words = language, function_words(language), 0

    def __missing__(self, piece: str) -> Analysed | None:
        found = words.split(piece)
        analysed: Analysed | None
        if len(found) != 1:
            analysed = _joined(map(self._word, found)) if found else None
        elif piece[0] == _NAME:
            form = words.lower(found[0], self.language)
            analysed = self._analysed(form, name=form not in self.function_words)
        else:
            analysed = self._word(found[0])
        if len(piece) <= words.MAX_WORD and piece not in self:
            self[piece] = analysed
            self.words += len(found) or 1
        return analysed

    def _word(self, word: str) -> Analysed:
        form = word if word.islower() else words.lower(word, self.language)
        if not (analysed := self.get(form)):
            analysed = self[form] = self._analysed(form, name=False)
            self.words += 1
        return analysed

    def _analysed(self, form: str, *, name: bool) -> Analysed:
        """Analyse a word. It is taken for a noun, adjective or verb unless it is listed as a function word."""
        lemma, listed = lemma_of(form, self.language, name=name), self.function_words
        is_content = (
            len(form) > 1 and lemma not in listed and form not in listed and (form.isalpha() or not _DIGIT.search(form))
        )
        return form, form if lemma == form else lemma, "\1" if is_content else "\0"


_lexicons: dict[str, _Lexicon] = {}


def _lexicon(language: str) -> _Lexicon:
    if sum(lexicon.words for lexicon in list(_lexicons.values())) > MAX_CACHED_WORDS:
        _lexicons.clear()
    return _lexicons.setdefault(language, _Lexicon(language))


def _passage(text: str, lexicon: _Lexicon) -> Passage:
    marked = _BEFORE_A_CAPITAL.sub(_marked, text) if lexicon.language in INFLECTED_NAMES else text
    forms, lemmas, flags = _joined(filter(None, map(lexicon.__getitem__, marked.split())))
    return Passage(text, forms, lemmas, flags.encode())


def _marked(space: re.Match[str]) -> str:
    """Mark a capital as a name only after a comma or a lower-case word; elsewhere it may just begin a phrase."""
    at = space.start()
    before = space.string[at - 30 if at > 30 else 0 : at].rpartition(" ")[2].rpartition("\n")[2]
    return f" {_NAME}" if before[-1] == "," or (before.isalpha() and (before.islower() or len(before) == 1)) else " "


def _joined(analysed: Iterable[Analysed]) -> Analysed:
    # `zip(*analysed)` would make an iterator for every word.
    parts: list[str] = reduce(iadd, analysed, [])
    return " ".join(parts[::3]), " ".join(parts[1::3]), "".join(parts[2::3])


@cache
def _rules(language: str) -> Callable[[str], str]:
    language = SAME_RULES.get(language, language)
    if language in LEMMAGEN_LANGUAGES:
        return LemmaRules(language).lemmatize
    if language in SIMPLEMMA_LANGUAGES:
        import simplemma

        return partial(simplemma.lemmatize, lang=language)
    return str
