"""Signs that a pasted text has by chance, and that the query language takes as operators."""

import re
from dataclasses import dataclass

from search.query.tokeniser import FILTERS, PHRASE, QUOTES, ZONES, cleaned

MIN_WORDS = 15
"""In a shorter query, a sign is taken to be meant."""
STRAY = re.compile(
    rf"{PHRASE.pattern}|(?<![^ (])(?P<sign>"
    rf"(?i:https?)://[^ {QUOTES}]*"
    rf"|[-+–−=]+(?P<signed>[^ ()\-+–−={QUOTES}][^ (){QUOTES}]*)"
    rf"|(?P<word>(?i:{'|'.join((*ZONES, *FILTERS))})(?=:(?!\S))|(?:AND|NOT|OR|ALI)(?!\S)|\w(?=\*+(?!\S)))[:*]*"
    ")"
)
"""A field with its value straight after the colon, as a facet adds it, is always meant. So is all inside quotes."""


@dataclass(frozen=True, slots=True)
class StraySigns:
    found: list[str]
    """Each with its word, as it was typed."""
    without: str
    """The query in which none of them is an operator."""


def stray_signs(typed: str) -> StraySigns | None:
    """Return what binds in a long text although it may be mere punctuation: `-5`, `+386`, `to:` or an address."""
    text = cleaned(typed)
    found = [match["sign"] for match in STRAY.finditer(text) if match["sign"]]
    if not found or len(text.split()) < MIN_WORDS:
        return None
    return StraySigns(list(dict.fromkeys(found)), cleaned(STRAY.sub(_as_text, text)))


def _as_text(match: re.Match[str]) -> str:
    return (match["signed"] or (match["word"] or "").lower()) if match["sign"] else match[0]
