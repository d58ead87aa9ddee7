"""Words with signs in them, such as `e-pošta`, `s.p.`, `F#` and `86/2009`, which the tokeniser splits or strips."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from ingest.text.lemmagen import lemma_of
from ingest.text.words import MAX_WORD, fold, lower, split

SIGNED = re.compile(r"[^\W_]+(?:(?:[-‐‑./&'’][^\W_]+)+[+#]{0,2}|[+#]{1,2}(?![^\W_]))")
HYPHENS = re.compile("[-‐‑]")
SPACED_INITIALS = re.compile(r"\. (?<=\b[^\W\d_]\. )(?=[^\W\d_]\.)")
"""The spaces in `d. o. o.`."""
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(\.[0-9]{3})+")
STANDARD_NUMBER_DIGITS = 8
"""Shorter numbers are not joined: 2-3 is not 23."""


class SignedWord(NamedTuple):
    literal: str
    """With its signs, folded."""
    joined: str
    """In lower case without its signs, or empty where that would be another word or number."""
    joined_lemma: str


def signed_words(text: str, language: str) -> set[SignedWord]:
    pieces = set(filterfalse(str.isalnum, SPACED_INITIALS.sub(".", text).split()))
    return {word for piece in pieces for word in _in_piece(piece, language)}


def signed_places(text: str, language: str) -> Iterator[tuple[range, SignedWord]]:
    """Yield each signed word of clean text, with the positions of the words that it was split into."""
    at = 0
    for piece in SPACED_INITIALS.sub(".", text).split():
        count = len(split(piece))
        if not piece.isalnum():
            yield from ((range(at, at + count), word) for word in _in_piece(piece, language))
        at += count


@lru_cache(maxsize=20_000)
def _in_piece(piece: str, language: str) -> tuple[SignedWord, ...]:
    found = SIGNED.findall(piece) if len(piece) <= MAX_WORD else ()
    return tuple(_signed_word(lower(HYPHENS.sub("-", word), language), language) for word in found)


def _signed_word(word: str, language: str) -> SignedWord:
    *parts, last = split(word) or [""]
    if not (parts and _is_one_word(word, [*parts, last])):
        return SignedWord(fold(word), "", "")
    start = "".join(parts)
    return SignedWord(fold(word), start + last, start + (lemma_of(last, language) if len(last) > 2 else last))


def _is_one_word(word: str, parts: list[str]) -> bool:
    if "/" in word or word[-1] in "+#":
        return False
    if all(part.isdigit() for part in parts):
        is_standard = "." not in word and sum(map(len, parts)) >= STANDARD_NUMBER_DIGITS
        return is_standard or bool(THOUSANDS.fullmatch(word))
    return "." not in word or all(len(part) <= 2 and part.isalpha() for part in parts)
