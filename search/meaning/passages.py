"""The few passages that say most about a page. Only these are embedded, since the model's cost is by the word."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from msgspec.structs import replace

from ingest.text.content import Content, Passage
from ingest.text.words import split

SENTENCES = 2
OPENING_CHARACTERS, OPENING_SEEN = 500, 250
"""The model's limit of tokens cuts the opening, after about `OPENING_SEEN` characters."""
MAX_READ = 20_000
"""How many characters of a long text are considered."""
MIN_CHARACTERS, MAX_CHARACTERS = 50, 300
MIN_WORDS, WORDS_SEEN = 5, 20
"""The model sees only about the first `WORDS_SEEN` words of a sentence."""
REPEAT_WORTH = 0.3
"""What is left of a word's worth once a chosen sentence has it."""
SENTENCE_END = re.compile(r"\n(?![a-zß-ÿčšžćđ])|(?<=[^\d][.!?…])\s+(?![a-zß-ÿčšžćđ\d])|(?<=\s\.)\s+")


class Span(NamedTuple):
    """A part of a page's main text, in characters."""

    start: int
    end: int


def key_passages(content: Content) -> list[Span]:
    """Return the opening, and then the sentences that best cover what the page repeats and the opening lacks."""
    text = content.main.text
    prose = list(_prose(content))
    if not prose:  # A list, a table or a caption.
        return [Span(0, min(len(text), OPENING_CHARACTERS))] if text.strip() else []
    start = prose[0][0].start
    later = {span: lemmas for span, lemmas in prose if span.start >= start + OPENING_SEEN}
    counts = Counter(compress(content.main.lemmas.split(" ", MAX_READ)[:MAX_READ], content.main.flags))
    worth = {lemma: math.log(1 + count) ** 2 for lemma, count in counts.items()}
    said = {lemma for span, lemmas in prose if span not in later for lemma in lemmas}
    chosen = [Span(start, min(len(text), start + OPENING_CHARACTERS))]
    while later and len(chosen) <= SENTENCES:
        worth |= {lemma: REPEAT_WORTH * worth.get(lemma, 0) for lemma in said}
        chosen.append(max(later, key=lambda span: math.fsum(worth.get(lemma, 0) for lemma in later[span])))
        said = later.pop(chosen[-1])
    return chosen


def only_passage(content: Content, span: Span) -> Content:
    """Return the content with the passage as its only text."""
    main = content.main
    first, count = len(split(main.text[: span.start])), len(split(main.text[span.start : span.end]))
    forms, lemmas = (
        " ".join(own.split(" ", first + count)[first : first + count]) for own in (main.forms, main.lemmas)
    )
    passage = Passage(main.text[span.start : span.end].strip(), forms, lemmas, main.flags[first : first + count])
    return replace(content, main=passage, rest=Passage())


def _prose(content: Content) -> Iterator[tuple[Span, set[str]]]:
    """Yield the whole sentences, each with the content lemmas that the model would see. Crumbs and repeats are none."""
    text, lemmas, flags = content.main.text, content.main.lemmas.split(" ", MAX_READ), content.main.flags
    title, seen, at = content.title.text.casefold(), set(), 0
    for span in _sentences(text[:MAX_READ]):
        sentence = text[span.start : span.end]
        first, at = at, at + len(split(sentence))
        is_new = sentence not in seen and sentence.casefold() not in title
        if is_new and len(sentence) >= MIN_CHARACTERS and at - first >= MIN_WORDS:
            seen.add(sentence)
            last = min(at, first + WORDS_SEEN)
            yield span, set(compress(lemmas[first:last], flags[first:last]))


def _sentences(text: str) -> Iterator[Span]:
    """Yield all sentences. One that runs on is cut between words."""
    start = 0
    for end, following in [*(gap.span() for gap in SENTENCE_END.finditer(text)), (len(text), len(text))]:
        while end - start > MAX_CHARACTERS:
            space = text.rfind(" ", start + MIN_CHARACTERS, start + MAX_CHARACTERS)
            cut = space + 1 if space > 0 else start + MAX_CHARACTERS
            yield Span(start, cut)
            start = cut
        yield Span(start, end)
        start = following
