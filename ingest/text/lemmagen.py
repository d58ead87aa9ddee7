"""The default analyser: each word by itself, through LemmaGen's rules or simplemma's dictionaries."""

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
SAME_RULES = {"bs": "hr"}
SAME_FUNCTION_WORDS = {"bs": "hr", "sr": "hr"}
REMEMBERED = 150_000
"""How many pieces of text keep their analysis, over all languages: about 40 MB."""

_SERBIAN_LATIN = str.maketrans(
    dict(zip("абвгдђежзијклмнопрстћуфхцчш", "abvgdđežzijklmnoprstćufhcčš", strict=True), љ="lj", њ="nj", џ="dž")
)

Analysed = tuple[str, str, bytes]


def analyse(texts: Sequence[str], language: str) -> list[Passage]:
    return [_passage(text, _lexicon(language)) for text in texts]


def lemma_of(form: str, language: str) -> str:
    """The lemma of a lower-case word. In a language without rules, the word itself."""
    if language == "sr":
        form = form.translate(_SERBIAN_LATIN)
    if len(form) < 2 or not form.isalpha():
        return form
    lemma = words.lower(_rules(language)(form), language)
    return lemma if lemma.isalpha() else form


def is_content(form: str, lemma: str, language: str) -> bool:
    """Whether a word is a noun, adjective or verb, as far as a list of the other words can tell."""
    listed = function_words(language)
    return len(form) > 1 and lemma not in listed and form not in listed and not any(map(str.isnumeric, form))


@cache
def function_words(language: str) -> frozenset[str]:
    path = files("ingest.text") / "function_words" / f"{SAME_FUNCTION_WORDS.get(language, language)}.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if language.isalpha() and path.is_file() else []
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


class _Lexicon(dict[str, Analysed | None]):
    """The analysis of what stands between two spaces. Most of any page was seen before, and costs one look-up."""

    remembered = 0

    def __init__(self, language: str) -> None:
        self.language = language

    def __missing__(self, piece: str) -> Analysed | None:
        language = self.language
        forms = [words.lower(word, language) for word in words.split(piece)]
        lemmas = [lemma_of(form, language) for form in forms]
        flags = bytes([is_content(form, lemma, language) for form, lemma in zip(forms, lemmas, strict=True)])
        analysed = (" ".join(forms), " ".join(lemmas), flags) if forms else None
        if len(piece) <= words.MAX_WORD:
            self[piece] = analysed
            _Lexicon.remembered += 1
            if _Lexicon.remembered > REMEMBERED:
                _Lexicon.remembered = 0
                _lexicon.cache_clear()
                self.clear()
        return analysed


_lexicon = cache(_Lexicon)


def _passage(text: str, lexicon: _Lexicon) -> Passage:
    analysed = list(filter(None, map(lexicon.__getitem__, text.split())))
    if not analysed:
        return Passage(text)
    forms, lemmas, flags = zip(*analysed, strict=True)
    return Passage(text, " ".join(forms), " ".join(lemmas), b"".join(flags))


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
