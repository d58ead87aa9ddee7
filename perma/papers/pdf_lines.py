"""The lines of a PDF's pages, with the place, the look and the links of each word."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ingest.text.pdf import link_annotations
from perma.papers.mentions import link_target

ADDRESS_SIGN = re.compile(r":\s*/\s*/|www\s*\.|10\.\d{4}|\.\s?[a-z]{2,}/")
HYPHENS = "\x02\xad\u2010\u2011\ufffe"
"""PDFium gives the first or the last for a hyphen that ends a line."""
WORD_GAP, GUTTER, NARROWEST_COLUMN = 0.15, 1.2, 8.0
"""In ems."""
RAISED_SIZE = 0.85

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in points."""
Look = tuple[bytes, int, int, int]
"""A font's name, and a colour."""


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    size: float
    baseline: float
    turns: int
    """By how many quarters it is turned on the page. Its place is given as if it were upright."""
    first_look: Look | None = None
    last_look: Look | None = None
    """The looks are those of ASCII letters and digits, because other characters may come from another font."""
    hrefs: list[str] = field(default_factory=list)
    hyphens_apart: list[bool] = field(default_factory=list)
    """For each hyphen after its first character, whether it is drawn apart from the character before it."""


@dataclass(eq=False, slots=True)
class Line:
    page: int
    words: list[Word]
    ends_in_space: bool = False
    size: float = 0
    baseline: float = 0

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    lines: list[Line]
    """In the order in which they are drawn, which is nearly always that of reading."""
    hrefs: list[str]


def pages_with_addresses(pdf: pypdfium2.PdfDocument) -> tuple[list[Page], bool]:
    """Return the pages that may have an address and the page after each, and whether the PDF has any text."""
    pages, has_text, follows_address = [], False, False
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as text:
            links = [
                (box, url)
                for link, href in link_annotations(pdf, page)
                if (url := link_target(href))
                for box in _boxes_of(link)
            ]
            has_text = has_text or text.count_chars() > 0
            has_address = bool(links or ADDRESS_SIGN.search(text.get_text_range()))
            if has_address or follows_address:
                hrefs = list(dict.fromkeys(url for _box, url in links))
                lines = _lines(index + 1, _words(text))
                for box, url in links:
                    for word in _words_in(box, lines):
                        word.hrefs += [url] * (url not in word.hrefs)
                pages.append(Page(index + 1, lines, hrefs))
            follows_address = has_address
    return pages, has_text


def _boxes_of(link: Any) -> Iterator[Box]:
    """Yield a link's box on each line. Its one rectangle would take in the rest of those lines too."""
    corners, rectangle = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFLink_CountQuadPoints(link)
    for at in range(count):
        raw.FPDFLink_GetQuadPoints(link, at, corners)
        xs, ys = ([getattr(corners, f"{axis}{corner}") for corner in "1234"] for axis in "xy")
        yield min(xs), min(ys), max(xs), max(ys)
    if not count:
        raw.FPDFLink_GetAnnotRect(link, rectangle)
        (left, right), (bottom, top) = (
            sorted([rectangle.left, rectangle.right]),
            sorted([rectangle.bottom, rectangle.top]),
        )
        yield left, bottom, right, top


def _words(text: pypdfium2.PdfTextPage) -> Iterator[Word | None]:
    """Yield a page's words, and None for each space that is really drawn."""
    handle, box, x, y = text.raw, raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    styles: dict[int | None, tuple[float, Look, int]] = {}
    word: Word | None = None
    key: int | None = None
    for index in range(text.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF))
        if character.isspace():
            # PDFium makes up spaces and line ends, some of them inside words.
            if not raw.FPDFText_IsGenerated(handle, index):
                yield from [word, None] if word else [None]
                word = None
            continue
        key_before, key = key, ctypes.cast(raw.FPDFText_GetTextObject(handle, index), ctypes.c_void_p).value
        if key not in styles:
            styles[key] = _style(handle, index)
        size, look, turns = styles[key]
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        left, _bottom, right, _top = _upright((box.left, box.bottom, box.right, box.top), turns)
        baseline = _upright((x.value, y.value, x.value, y.value), turns)[1]
        if word and not _goes_on(word, left, size, baseline):
            yield word
            word = None
        word = word or Word("", left, right, size, baseline, turns)
        if word.text and character in f"-{HYPHENS}":
            word.hyphens_apart.append(key != key_before)
        is_ligature = "\ufb00" <= character <= "\ufb06"
        word.text += (
            "-" if character in HYPHENS else unicodedata.normalize("NFKC", character) if is_ligature else character
        )
        word.right = max(word.right, right)
        if character.isascii() and character.isalnum():
            word.first_look, word.last_look = word.first_look or look, look
    if word:
        yield word


def _style(handle: Any, index: int) -> tuple[float, Look, int]:
    """Return a character's size in points, its look, and by how many quarters its line is turned."""
    matrix, name, colour = raw.FS_MATRIX(), ctypes.create_string_buffer(200), [ctypes.c_uint() for _ in range(4)]
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    raw.FPDFText_GetFillColor(handle, index, *colour)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.a, matrix.b)
    look = name.value.rpartition(b"+")[2], colour[0].value, colour[1].value, colour[2].value
    return size or 1, look, round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4


def _goes_on(word: Word, left: float, size: float, baseline: float) -> bool:
    """Tell whether a character belongs to the word before it. A note's raised number does not."""
    shift = abs(baseline - word.baseline) / word.size
    is_level = shift < 0.1 or (shift < 0.5 and RAISED_SIZE < size / word.size < 1 / RAISED_SIZE)
    return is_level and word.left - word.size / 2 < left < word.right + WORD_GAP * word.size


def _upright(box: Box, turns: int) -> Box:
    for _turn in range(turns):
        box = box[1], -box[2], box[3], -box[0]
    return box


def _words_in(box: Box, lines: list[Line]) -> list[Word]:
    """Return the words under a link's box. Where an address runs over the next column, those of its own line."""
    covered = []
    for line in lines:
        left, bottom, right, top = _upright(box, line.words[0].turns)
        if bottom < line.baseline + 0.3 * line.size < top:
            words = [
                word
                for word in line.words
                if min(right, word.right) - max(left, word.left)
                > min(word.size, word.right - word.left, right - left) / 2
            ]
            if words:
                misfit = abs(words[0].left - left) + abs(words[-1].right - right)
                covered.append((misfit, words, top - bottom > 2 * line.size))
    if any(is_tall for _misfit, _words, is_tall in covered):
        return [word for _misfit, words, _is_tall in covered for word in words]
    return min(covered, key=lambda found: found[0])[1] if covered else []


def _lines(page: int, words: Iterator[Word | None]) -> list[Line]:
    lines: list[Line] = []
    for word in words:
        if word is None:
            if lines:
                lines[-1].ends_in_space = True
            continue
        if lines and _is_beside(lines[-1], word):
            lines[-1].words.append(word)
            lines[-1].ends_in_space = False
        else:
            lines.append(Line(page, [word]))
    lines = _parted_at_gutters(lines)
    for line in lines:
        sizes: Counter[float] = Counter()
        for word in line.words:
            sizes[word.size] += len(word.text)
        line.size = sizes.most_common(1)[0][0]
        line.baseline = next(word.baseline for word in line.words if word.size == line.size)
    return lines


def _is_beside(line: Line, word: Word) -> bool:
    last = line.words[-1]
    return abs(word.baseline - last.baseline) < 0.6 * max(last.size, word.size) and word.left > last.left


def _parted_at_gutters(lines: list[Line]) -> list[Line]:
    """Part lines that were drawn across columns. A gutter recurs in one place, and a stretched space does not."""
    margin = min((line.left for line in lines), default=0)
    gaps = [
        [
            at
            for at, (before, word) in enumerate(pairwise(line.words), 1)
            if word.left - before.right > GUTTER * word.size and word.left - margin > NARROWEST_COLUMN * word.size
        ]
        for line in lines
    ]
    starts = Counter(round(line.words[at].left) for line, places in zip(lines, gaps, strict=True) for at in places)
    parted = []
    for line, places in zip(lines, gaps, strict=True):
        cuts = [at for at in places if starts[round(line.words[at].left)] >= max(4, len(lines) / 10)]
        parted += [Line(line.page, line.words[start:end]) for start, end in pairwise([0, *cuts, None])]
        parted[-1].ends_in_space = line.ends_in_space
    return parted
