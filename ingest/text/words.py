"""Tokenisation and normalisation of words."""

import re
import unicodedata
from collections.abc import Iterator

import regex

MAX_WORD = 64
"""Longer runs of letters are data, not words, and are dropped."""

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_RUN = regex.compile(
    rf"([{_UNSPACED}&&[\p{{L}}\p{{M}}]]+)|[[\p{{L}}\p{{N}}]--{_UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]*",
    regex.VERSION1,
)
# Most text is in Latin letters and common signs, where a far quicker rule finds the same words.
_BEYOND_LATIN = re.compile("[^\x00-\u024f\u2010-\u2027€]")
_LATIN_RUN = re.compile(rf"(?<![^\W_])[^\W_]{{1,{MAX_WORD}}}+(?![^\W_])")
_UNWANTED = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\xa0\xad\u2000-\u200b\u200e\u200f\u2028-\u202f\u2060\ud800-\udfff\ufb00-\ufb06"
    "\ufeff\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f\ufffe\uffff]"
)
_INVISIBLE = frozenset("\x00\xad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff\ufffe\uffff")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"đ": "d", "ı": "i", "ł": "l", "ø": "o", "æ": "ae", "œ": "oe"})


def clean(text: str) -> str:
    """Normalise to NFC with plain spaces and letters, and drop soft hyphens and control characters."""
    return unicodedata.normalize("NFC", _UNWANTED.sub(_plain, text))


def _plain(found: re.Match[str]) -> str:
    character = found[0]
    if character in _INVISIBLE:
        return ""
    return unicodedata.normalize("NFKC", character) if character >= "\ufb00" else " "


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield each word's start and end in clean text. Scripts without spaces give overlapping character pairs."""
    return _spans_in_any_script(text) if _BEYOND_LATIN.search(text) else map(re.Match.span, _LATIN_RUN.finditer(text))


def _spans_in_any_script(text: str) -> Iterator[tuple[int, int]]:
    for found in _RUN.finditer(text):
        start, end = found.span()
        if found.lastindex and end - start > 2:
            yield from zip(range(start, end - 1), range(start + 2, end + 1), strict=True)
        elif end - start <= MAX_WORD:
            yield start, end


def split(text: str) -> list[str]:
    """Return the words of clean text, as written."""
    if not text.isascii() and _BEYOND_LATIN.search(text):
        return [text[start:end] for start, end in _spans_in_any_script(text)]
    return [text] if len(text) <= MAX_WORD and text.isalnum() else _LATIN_RUN.findall(text)


def lower(text: str, language: str) -> str:
    """Convert to lower case by the language's rules: the Turkish capital of i is İ, and that of ı is I."""
    if text.islower():
        return text
    if language in ("tr", "az"):
        text = text.replace("I", "ı")
    return text.replace("İ", "i").lower()


def fold(word: str) -> str:
    """Convert to lower case and drop carons and accents, the same way in every language."""
    plain = word.lower().replace("č", "c").replace("š", "s").replace("ž", "z")
    if plain.isascii():  # Nearly every Slovene word, at a tenth of the cost.
        return plain
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)
