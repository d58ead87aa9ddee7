"""The classifier's input: the title and weighted lemmas of a page, a site or a catalogue record."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from math import log, log1p
from operator import itemgetter

import msgspec

from ingest.exceptions import Refusal
from ingest.text import lemmagen
from ingest.text.content import Content
from ingest.text.languages import detect
from ingest.text.words import clean

VERSION = 1
"""The first byte of a packed text."""
MAX_CHARACTERS = 100_000
"""No more of a text is read."""
MAX_TITLE = 400
MAX_WORDS = 300
TITLE_COUNTS_AS = 3
TITLE_BONUS = 1
THIN_PAGE = 12
"""A page with fewer content words in its main text, such as a front page, is classified by its menus too."""


class ClassifierText(msgspec.Struct, frozen=True):
    language: str
    title: str
    words: dict[str, float]
    """Content lemmas and their weights, the heaviest first. One mention weighs 1."""
    pairs: dict[str, float] = {}
    """Lemma bigrams, weighted likewise."""

    @property
    def too_short(self) -> bool:
        return sum(len(lemma) for lemma in self.words) < 3

    def pack(self) -> bytes:
        return bytes([VERSION]) + msgspec.msgpack.encode(self)

    @staticmethod
    def unpack(packed: bytes) -> "ClassifierText":
        return msgspec.msgpack.decode(packed[1:], type=ClassifierText)


def text_of(title: str, body: str = "", language: str = "", *, fallback: str = "sl") -> ClassifierText:
    """Analyse a title and a body. A short first line stands in for a missing title; a missing language is detected."""
    title, body = clean(title[:MAX_TITLE]).strip(), clean(body[:MAX_CHARACTERS]).strip()
    first, _break, rest = body.partition("\n")
    if not title and len(first) <= MAX_TITLE:
        title, body = first, rest
    language = language or detect(f"{title}\n{body}", fallback)
    heading, main = lemmagen.analyse([title, body], language)
    return _text(language, title, heading.content_lemmas(), main.content_lemmas())


def text_of_page(content: Content) -> ClassifierText:
    body = content.main.content_lemmas()
    if len(body) < THIN_PAGE:
        body += content.rest.content_lemmas()
    return _text(content.language, content.title.text, content.title.content_lemmas(), body[: MAX_CHARACTERS // 10])


def text_of_stored(packed: bytes | memoryview) -> ClassifierText | None:
    """Return the text of packed content, or None if it is damaged, so that one page cannot fail its batch."""
    try:
        return text_of_page(Content.unpack(packed))
    except Refusal:
        return None


def text_of_lemmas(counts: Mapping[str, float], language: str) -> ClassifierText:
    """Build a text from a bag of lemmas, such as a cluster's, with counts or weights on any scale."""
    top = max(counts.values(), default=0)
    weights = {lemma: 3 * count / top for lemma, count in counts.items() if count > 0}
    return ClassifierText(language, "", _heaviest(weights))


def merge_texts(texts: Sequence[ClassifierText], title: str) -> ClassifierText:
    """Merge the texts of the commonest language into one. A word's weight grows with the pages that use it."""
    language = Counter(text.language for text in texts).most_common(1)[0][0]
    ours = [text for text in texts if text.language == language]
    return ClassifierText(language, title, _pooled(text.words for text in ours), _pooled(text.pairs for text in ours))


def _text(language: str, title: str, heading: list[str], body: list[str]) -> ClassifierText:
    words = _log_weights(Counter(heading * TITLE_COUNTS_AS + body))
    pairs = _log_weights(Counter(map(" ".join, [*pairwise(heading)] * TITLE_COUNTS_AS + [*pairwise(body)])))
    # What a long text repeats, such as a footer, must not drown its title.
    for lemma in words.keys() & heading if len(body) > THIN_PAGE else ():
        words[lemma] = round(words[lemma] + TITLE_BONUS, 2)
    heaviest_first = dict(sorted(words.items(), key=itemgetter(1), reverse=True))
    return ClassifierText(language, " ".join(title[:MAX_TITLE].split()), heaviest_first, pairs)


def _log_weights(counts: Counter[str]) -> dict[str, float]:
    return {term: _log_weight(count) for term, count in counts.most_common()[:MAX_WORDS]}


@cache
def _log_weight(count: int) -> float:
    return round(1 + log(count), 2)


def _pooled(bags: Iterable[dict[str, float]]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for bag in bags:
        for term, weight in bag.items():
            totals[term] = totals.get(term, 0) + weight
    return _heaviest({term: log1p(total) for term, total in totals.items()})


def _heaviest(weights: Mapping[str, float]) -> dict[str, float]:
    return {term: round(weights[term], 2) for term in sorted(weights, key=lambda term: -weights[term])[:MAX_WORDS]}
