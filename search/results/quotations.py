"""Quotation marks that may be a pasted sentence's own punctuation, and not a request for a phrase."""

from search.query.parser import parse
from search.query.tokeniser import QUOTES, cleaned
from search.query.tree import MatchMode, TextQuery

MIN_WORDS, MIN_UNQUOTED = 7, 2


def without_quotation_marks(typed: str) -> str | None:
    """Return a long sentence with its quotations as plain words, or None if it is no such sentence.

    A phrase with a plus, an equals sign, a field or a distance is always meant as one.
    """
    query, text = parse(typed, MatchMode.BEST), f"  {cleaned(typed)}"
    quotations = [
        part
        for part in query.parts
        if isinstance(part, TextQuery) and not (part.plain or part.zone or part.exact or part.within is not None)
        if text[part.start + 1] in QUOTES and text[part.start] != "+"
    ]
    words = len(query.loose) + sum(len(part.text.split()) for part in quotations)
    if not quotations or len(query.loose) < MIN_UNQUOTED or words < MIN_WORDS:
        return None
    marks = {at for part in quotations for at in (part.start + 1, part.start + 2 + len(part.text))}
    return "".join(" " if at in marks else character for at, character in enumerate(text)).strip()
