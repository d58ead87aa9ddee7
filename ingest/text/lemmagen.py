"""The default analyser: each word by itself, through LemmaGen's rules or simplemma's dictionaries."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.resources import files

from ingest.text import words
from ingest.text.content import Passage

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
_BEFORE_A_CAPITAL = re.compile(" (?=[A-ZČŠŽĆĐ][a-zčšžćđ])")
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
    lemma = words.lower(_rules(language)(form.capitalize() if name else form), language)
    # The rules take the end of an abbreviation, such as EU, for an inflection.
    return lemma if len(lemma) > 1 and lemma.isalpha() else form


def is_content(form: str, lemma: str, language: str) -> bool:
    """Tell whether a word is a noun, adjective or verb, judging by a list of function words."""
    listed = function_words(language)
    return len(form) > 1 and lemma not in listed and form not in listed and (form.isalpha() or not _DIGIT.search(form))


@cache
def function_words(language: str) -> frozenset[str]:
    path = files("ingest.text") / "function_words" / f"{SAME_FUNCTION_WORDS.get(language, language)}.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if language.isalpha() and path.is_file() else []
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


class _Lexicon(dict[str, Analysed | None]):
    """A cache of analyses, keyed by the text between two spaces. Most of a page costs one look-up a word."""

    __slots__ = ("language", "words")

    def __init__(self, language: str) -> None:
        self.language, self.words = language, 0

    def __missing__(self, piece: str) -> Analysed | None:
        found, language = words.split(piece), self.language
        analysed: Analysed | None
        if len(found) != 1:
            analysed = _joined([self._word(words.lower(word, language)) for word in found]) if found else None
        elif piece[0] == _NAME:
            form = words.lower(found[0], language)
            analysed = _word(form, language, name=form not in function_words(language))
        else:
            analysed = self._word(words.lower(found[0], language))
        if len(piece) <= words.MAX_WORD and piece not in self:
            self[piece] = analysed
            self.words += len(found) or 1
        return analysed

    def _word(self, form: str) -> Analysed:
        if not (analysed := self.get(form)):
            analysed = self[form] = _word(form, self.language, name=False)
            self.words += 1
        return analysed


_lexicons: dict[str, _Lexicon] = {}


def _lexicon(language: str) -> _Lexicon:
    if sum(lexicon.words for lexicon in list(_lexicons.values())) > MAX_CACHED_WORDS:
        _lexicons.clear()
    return _lexicons.setdefault(language, _Lexicon(language))


def _word(form: str, language: str, *, name: bool) -> Analysed:
    lemma = lemma_of(form, language, name=name)
    return form, form if lemma == form else lemma, "\1" if is_content(form, lemma, language) else "\0"


def _passage(text: str, lexicon: _Lexicon) -> Passage:
    marked = _BEFORE_A_CAPITAL.sub(_marked, text) if lexicon.language in INFLECTED_NAMES else text
    forms, lemmas, flags = _joined(list(filter(None, map(lexicon.__getitem__, marked.split()))))
    return Passage(text, forms, lemmas, flags.encode())


def _marked(space: re.Match[str]) -> str:
    """Mark a capital as a name only after a comma or a lower-case word; elsewhere it may just begin a phrase."""
    before = space.string[max(0, space.start() - 30) : space.start()].rpartition("\n")[2].rpartition(" ")[2]
    return f" {_NAME}" if before.endswith(",") or (before.isalpha() and (before.islower() or len(before) == 1)) else " "


def _joined(analysed: list[Analysed]) -> Analysed:
    # `zip(*analysed)` would make an iterator for every word.
    return (
        " ".join([word[0] for word in analysed]),
        " ".join([word[1] for word in analysed]),
        "".join([word[2] for word in analysed]),
    )


@cache
def _rules(language: str) -> Callable[[str], str]:
    language = SAME_RULES.get(language, language)
    if language in LEMMAGEN_LANGUAGES:
        from lemmagen3 import Lemmatizer

        lemmatize: Callable[[str], str] = Lemmatizer(language).lemmatize
        return lemmatize
    if language in SIMPLEMMA_LANGUAGES:
        import simplemma

        return partial(simplemma.lemmatize, lang=language)
    return str
