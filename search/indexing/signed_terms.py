"""Signed words as index terms. They follow a zone's forms, under a mark that no word has."""

from collections.abc import Iterable

from ingest.text.content import Passage
from ingest.text.signed_words import SignedWord, signed_words
from ingest.text.words import fold

MARK = "~"


def signed_term(word: str) -> str:
    return MARK + fold(word)


def terms_of(word: SignedWord) -> set[str]:
    return {signed_term(spelling) for spelling in word if spelling}


def signed_terms(passages: Iterable[Passage], language: str) -> list[str]:
    found = (word for passage in passages for word in signed_words(passage.text, language))
    return sorted({term for word in found for term in terms_of(word)})
