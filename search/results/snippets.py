"""Snippets: the passage of a page that best shows why it matched, with the matching words marked."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from ingest.text.analysis import spans, split
from ingest.text.content import Content, Passage
from search.results.text_clauses import QueryWord
from search.results.word_positions import positions_of

WORDS = 36
LEAD = 8
"""How many words are shown before the first match."""
REACH = 5_000
"""How many words past the first match are considered. A long PDF then costs little more than a web page."""
MAX_CHARACTERS = 400
UNPUNCTUATED_BREAK = re.compile(r"(?<![.!?:;,…\s])\s*\n\s*")
"""A line break without punctuation before it, as after a heading or a list item. It is shown as a separator."""
WRAP = re.compile(r"\n(?:(?<=[^\n]{45}\n)|(?=[a-zß-ÿčšžćđ(]))")
"""A line break in mid-sentence: after a full line, or before a lower-case letter."""
OPENING_LINES = 10
MAX_CRUMB = 60
BREADCRUMB_STEP = re.compile("[>»›→/|]")


@dataclass(frozen=True, slots=True)
class Snippet:
    parts: tuple[tuple[str, bool], ...] = ()
    """Pieces of plain text, not HTML, each with whether it matched."""

    @property
    def text(self) -> str:
        return "".join(text for text, _marked in self.parts)

    @property
    def marks(self) -> list[tuple[int, int]]:
        """Return the start and end of each match in `text`."""
        found, at = [], 0
        for text, marked in self.parts:
            if marked:
                found.append((at, at + len(text)))
            at += len(text)
        return found


def snippet_of(content: Content, title: str, words: Sequence[QueryWord], *, wrapped: bool = False) -> Snippet:
    """Cut a snippet from the main text, or from menus and footers if only they hold the words.

    `wrapped` says that lines may also end in mid-sentence, as in a PDF.
    """
    opening, main = _strip_title_lines(content.main, title)
    matches = positions_of(main, words)
    if not matches and not positions_of(content.title, words):
        if above := positions_of(content.main, words):
            if opening:
                main, matches = content.main, above
        else:
            matches = positions_of(content.rest, words)
            main = content.rest if matches or not main.forms else main
    return _excerpt(WRAP.sub(" ", main.text) if wrapped else main.text, matches)


def _strip_title_lines(passage: Passage, title: str) -> tuple[bool, Passage]:
    """Strip the opening lines that repeat the title or are a breadcrumb to it, since a hit shows its title anyway.

    The flag tells whether any stripped line differs from the title.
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


def _best_start(matches: dict[int, int]) -> int:
    """Return the start of the best window: most distinct query words, then most in sequence, then the earliest."""
    positions = sorted(matches)
    positions = [at for at in positions[:300] if at <= positions[0] + REACH]

    def rank(first: int) -> tuple[int, int, int]:
        inside = [at for at in positions[first : first + WORDS] if at < positions[first] + WORDS - LEAD]
        runs: dict[int, int] = defaultdict(int)
        for at in inside:
            runs[at - matches[at]] += 1
        return len({matches[at] for at in inside}), max(runs.values()), -first

    return max(0, positions[max(range(len(positions)), key=rank)] - LEAD) if positions else 0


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
        tuple((UNPUNCTUATED_BREAK.sub(" · ", part).replace("\n", " "), marked) for part, marked in parts if part)
    )


def _ends_sentence(between: str, next_letter: str) -> bool:
    return "\n" in between or (between.startswith((". ", "! ", "? ")) and next_letter.isupper())
