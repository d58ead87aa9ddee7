"""What the layout of a PDF says about a line's end: which line comes next, and whether the break was forced."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import median

from perma.papers.pdf_lines import Line, Page

NEIGHBOURS = 15
"""How many lines before and after one show the edge, the spacing and the indents of its column."""
LONGEST_PITCH = 2.6
"""From baseline to baseline in double-spaced text, in ems."""
INDENT = 4.5
"""The deepest, in ems."""
LIST_NUMBER = re.compile(r"(\d{1,3})([.)]?)(?: |$|(?<=[.)])[^\W\d_a-z])")
"""A wide number leaves no space before its reference."""


class Layout:
    def __init__(self, pages: Sequence[Page]) -> None:
        self.furniture = _furniture(pages)
        self.lines = [line for page in pages for line in page.lines if line not in self.furniture]
        self._places = {line: at for at, line in enumerate(self.lines)}
        self._pages = {page.number: [line for line in page.lines if line not in self.furniture] for page in pages}

    def successors(self, line: Line) -> list[Line]:
        """Return the lines that the text may go on in: the one below, or else the first of the next column or page.

        Notes at the foot of a page lie between the two, and differ in size.
        """
        if line in self.furniture:
            return []
        at, page = self._places[line], self._pages[line.page]
        drawn_next = self.lines[at + 1 : at + 2]
        if drawn_next and _is_under(line, drawn_next[0]) and _is_next_line(line, drawn_next[0]):
            return drawn_next
        under = [other for other in page if _is_under(line, other) and _is_like(line, other)]
        below = sorted(under, key=lambda other: -other.baseline)[:1]
        if below and any(_is_under(line, other) and _is_under(other, below[0]) for other in page):
            return []  # A line of another size is between them.
        if below and _is_next_line(line, below[0]):
            return below
        # What stands below may be a running foot that was not recognised, or notes in the text's own size.
        notes = [other for other in page if _begins_note(other) and _is_like(line, other)]
        if below and (any(note.baseline >= line.baseline for note in notes) if below[0] in notes else len(under) > 1):
            return below
        later = self.lines[at + 1 : at + 1 + len(page) + len(self._pages.get(line.page + 1, ()))]
        onward = (
            other
            for other in later
            if _is_like(line, other)
            and (other.page == line.page + 1 or (other.page == line.page and other.left > line.left + 5 * line.size))
            and not _is_under(line, other)
        )
        return [*below, *(first for first in islice(onward, 1) if not self._follows_other_type(first, line))]

    def _follows_other_type(self, line: Line, model: Line) -> bool:
        """Tell whether a line goes on from one that differs in size from the model."""
        return any(
            _is_under(above, line) and above.baseline - line.baseline < 1.5 * above.size
            for above in self._pages[line.page]
            if not _is_like(model, above)
        )

    def room_after(self, line: Line) -> float:
        """Return the ems between a line's end and the edge of its column."""
        beside = [
            other.left
            for other in self._pages[line.page]
            if other.left > line.right and abs(other.baseline - line.baseline) < 3 * line.size
        ]
        limit = min(beside, default=float("inf"))
        rights = sorted(other.right for other in self._column(line) if other.right < limit)
        # The longest line may be one that sticks out.
        return max(0.0, rights[-2 if len(rights) > 4 else -1] - line.right) / line.size

    def paragraph_sign(self, line: Line, following: Line) -> int:
        """Return 1 if spacing or indents show a new paragraph, -1 if they show the same one, and 0 if neither."""
        if _begins_note(following):
            return 1
        column = self._column(following)
        if label := LIST_NUMBER.match(following.text):
            numbers = {(int(found[1]), found[2]) for other in column if (found := LIST_NUMBER.match(other.text))}
            if numbers & {(int(label[1]) + step, label[2]) for step in (-1, 1)}:
                return 1
        pairs = [(upper, lower) for upper, lower in pairwise(column) if _is_under(upper, lower)]
        # A line in lower case goes on from the one above. One after a short line begins a paragraph.
        inner = [(upper, lower) for upper, lower in pairs if lower.text[0].islower() and lower is not following]
        edge = max(other.right for other in column)
        first = [
            (upper, lower)
            for upper, lower in pairs
            if edge - upper.right > lower.words[0].right - lower.left + 4 * line.size
            and not lower.text[0].islower()
            and lower is not following
        ]
        signs = set()
        if pairs and _is_under(line, following):
            pitch = min(upper.baseline - lower.baseline for upper, lower in inner or pairs)
            if line.baseline - following.baseline > pitch + 0.2 * line.size:
                return 1
            if first and all(upper.baseline - lower.baseline > pitch + 0.2 * line.size for upper, lower in first):
                signs.add(-1)
        level = [
            sum(abs(lower.left - following.left) < 0.4 * line.size for _, lower in kind) for kind in (first, inner)
        ]
        if first and inner and (level[0] >= len(first) / 2) != (level[1] >= len(inner) / 2):
            signs.add(1 if level[0] >= len(first) / 2 else -1)
        return signs.pop() if len(signs) == 1 else 0

    def _column(self, line: Line) -> list[Line]:
        at = self._places[line]
        near = self.lines[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1]
        return [other for other in near if abs(other.left - line.left) < INDENT * line.size and _is_like(line, other)]


def _is_under(line: Line, other: Line) -> bool:
    is_lower = other.page == line.page and other.baseline < line.baseline - line.size / 2
    is_aligned = other.left > line.left - INDENT * line.size or other.right > (line.left + line.right) / 2
    return is_lower and is_aligned and other.left < line.right


def _is_next_line(line: Line, below: Line) -> bool:
    is_near = line.baseline - below.baseline < LONGEST_PITCH * line.size
    return is_near and _is_like(line, below) and not _begins_note(below)


def _is_like(line: Line, other: Line) -> bool:
    """Tell whether two lines have one size of type. An address may be set in another font, a little smaller."""
    sizes = {word.size for word in (other.words[0], other.words[-1])} | {other.size}
    return any(abs(size - own) < 0.04 * own for size in sizes for own in (line.size, line.words[-1].size))


def _begins_note(line: Line) -> bool:
    first = line.words[0]
    return first.text.isdigit() and first.baseline - line.baseline > 0.15 * line.size


def _furniture(pages: Sequence[Page]) -> set[Line]:
    """Return the running heads and page numbers: outermost lines that recur, or stand apart on most pages."""
    by_text: dict[tuple[str, int], list[Line]] = defaultdict(list)
    by_height: dict[int, list[Line]] = defaultdict(list)
    found = set()
    for page in pages:
        pitches = [upper.baseline - lower.baseline for upper, lower in pairwise(page.lines) if _is_under(upper, lower)]
        for line, gap in _outermost(page.lines):
            by_text[re.sub(r"\d+", "0", line.text), round(line.baseline)].append(line)
            if pitches and gap > 1.8 * median(pitches):
                by_height[round(line.baseline)].append(line)
            is_aligned = any(abs(other.left - line.left) < 1 for other in page.lines if other is not line)
            if re.fullmatch(r"\W*\d{1,4}\W*", line.text) and not is_aligned:
                found.add(line)
    for places, least in ((by_text.values(), 2), (by_height.values(), max(3, len(pages) / 2))):
        found.update(line for lines in places if len({line.page for line in lines}) >= least for line in lines)
    return found


def _outermost(lines: Sequence[Line]) -> Iterator[tuple[Line, float]]:
    """Yield the lines at the very top and bottom of a page that have space beside them, and that space in points."""
    for side in (1, -1):
        heights = sorted(side * line.baseline for line in lines)
        for line in lines:
            if side * line.baseline - heights[0] < line.size / 2:
                gap = next((height - heights[0] for height in heights if height - heights[0] > line.size / 2), 0)
                if gap > 1.4 * line.size:
                    yield line, gap
