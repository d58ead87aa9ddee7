"""The stretch of a page's text that shows best why it was found, with the matching forms marked."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, islice

from ingest.text.analysis import fold, spans, split
from ingest.text.content import Content, Passage
from search.results.text_clauses import QueryWord

WORDS = 36
LEAD = 8
"""How many words are shown before the first match."""
REACH = 5_000
"""How many words past the first match are considered. A long PDF then costs little more than a web page."""
MAX_CHARACTERS = 400
UNSTOPPED_LINE = re.compile(r"(?<![.!?:;,…\s])\s*\n\s*")
"""Headings and list items would otherwise run into each other."""
WRAP = re.compile(r"\n(?:(?<=[^\n]{45}\n)|(?=[a-zß-ÿčšžćđ(]))")
"""The end of a full line, or of one that the next goes on from in lower case."""
OPENING_LINES = 10
MAX_CRUMB = 60
BREADCRUMB_STEP = re.compile("[>»›→/|]")


@dataclass(frozen=True, slots=True)
class Snippet:
    parts: tuple[tuple[str, bool], ...] = ()
    """Plain text, not HTML; each with whether it matched."""

    @property
    def text(self) -> str:
        return "".join(text for text, _marked in self.parts)

    @property
    def marks(self) -> list[tuple[int, int]]:
        """Where in `text` each match starts and ends."""
        found, at = [], 0
        for text, marked in self.parts:
            if marked:
                found.append((at, at + len(text)))
            at += len(text)
        return found


def snippet_of(content: Content, title: str, words: Sequence[QueryWord], *, wrapped: bool = False) -> Snippet:
    """From the main text. Menus and footers are quoted only when nothing else holds the words.

    In `wrapped` text, such as a PDF's, lines also end in mid-sentence.
    """
    opening, main = _parted_below_title(content.main, title)
    matches = _matches(main, words)
    if not matches and not _matches(content.title, words):
        if above := _matches(content.main, words):
            if opening:
                main, matches = content.main, above
        else:
            matches = _matches(content.rest, words)
            main = content.rest if matches or not main.forms else main
    return _excerpt(WRAP.sub(" ", main.text) if wrapped else main.text, matches)


def _parted_below_title(passage: Passage, title: str) -> tuple[bool, Passage]:
    """Without the opening lines that repeat the title, which stands above the snippet, or lead to it as a breadcrumb.

    It also tells whether any of them says something else than the title.
    """
    lines, title = passage.text.split("\n", OPENING_LINES), title.casefold()
    taken = 0
    for at, line in enumerate(lines[:-1]):
        if BREADCRUMB_STEP.split(line)[-1].strip().casefold() == title or line.strip().casefold() == title:
            taken = at + 1
        elif len(line) > MAX_CRUMB or line.endswith((".", "!", "?")):
            break
    count = sum(len(split(line)) for line in lines[:taken])
    if not count or count >= len(passage.flags):
        return False, passage
    other = any(line.strip().casefold() != title for line in lines[:taken])
    text = "\n".join(lines[taken:])
    return other, Passage(text, passage.forms.split(" ", count)[-1], passage.lemmas.split(" ", count)[-1])


def _matches(passage: Passage, words: Sequence[QueryWord]) -> dict[int, int]:
    """By position in the passage, the number of the query word that stands there."""
    by_lemma = {lemma: number for number, word in enumerate(words) for lemma in word.lemmas}
    found = _positions(passage.lemmas.split(), by_lemma) if by_lemma else {}
    if by_form := [(number, word) for number, word in enumerate(words) if not word.lemmas]:
        forms = passage.forms.split()
        distinct = set(forms)
        wanted = {term.rpartition("=")[2]: number for number, word in by_form for term in word.forms}
        for number, word in by_form:
            if word.prefix:
                wanted |= {form: number for form in distinct if fold(form).startswith(word.prefix)}
        found |= _positions(forms, wanted)
    return found


def _positions(terms: list[str], wanted: dict[str, int]) -> dict[int, int]:
    return {at: wanted[terms[at]] for at in compress(range(len(terms)), map(wanted.__contains__, terms))}


def _best_start(matches: dict[int, int]) -> int:
    """The window with the most different query words wins; then that with words in a row; then the earliest."""
    positions = sorted(matches)
    positions = [at for at in positions[:300] if at <= positions[0] + REACH]

    def merit(first: int) -> tuple[int, int, int]:
        inside = [at for at in positions[first : first + WORDS] if at < positions[first] + WORDS - LEAD]
        runs: dict[int, int] = defaultdict(int)
        for at in inside:
            runs[at - matches[at]] += 1
        return len({matches[at] for at in inside}), max(runs.values()), -first

    return max(0, positions[max(range(len(positions)), key=merit)] - LEAD) if positions else 0


def _excerpt(text: str, matches: dict[int, int]) -> Snippet:
    first = _best_start(matches)
    shown = list(islice(spans(text), first, first + WORDS))
    if not shown:
        return Snippet()
    # It opens with the matching sentence or paragraph, where that begins within the lead.
    lead = min((at - first for at in matches if at >= first), default=0)
    breaks = [
        at for at in range(1, lead + 1) if _ends_sentence(text[shown[at - 1][1] : shown[at][0]], text[shown[at][0]])
    ]
    opening = breaks[-1] if breaks else 0
    parts: list[tuple[str, bool]] = [("… ", False)] if first and not breaks else []
    start = at = shown[opening][0] if first or opening else max(0, shown[0][0] - LEAD)
    end = len(text) if len(shown) < WORDS else shown[-1][1]
    end = min(end, max(start + MAX_CHARACTERS, shown[lead][1]))
    for position, (left, right) in enumerate(shown, first):
        if position in matches and right <= end:
            parts += [(text[at:left], False), (text[max(at, left) : right], True)]
            at = right
    parts.append((text[at:end] + (" …" if end < len(text.rstrip()) else ""), False))
    return Snippet(
        tuple((UNSTOPPED_LINE.sub(" · ", part).replace("\n", " "), marked) for part, marked in parts if part)
    )


def _ends_sentence(between: str, next_letter: str) -> bool:
    return "\n" in between or (between.startswith((". ", "! ", "? ")) and next_letter.isupper())
