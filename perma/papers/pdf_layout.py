"""What the layout of a PDF says about a line's end: which line comes next, and whether the break was forced."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from perma.papers.pdf_lines import Line, Page

NEIGHBOURS = 15
"""How many lines before and after one show the edge, the spacing and the indents of its column."""
LONGEST_PITCH = 2.6
"""From baseline to baseline in double-spaced text, in ems."""
MARGIN_LINES = 3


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
        drawn_next = [other for other in self.lines[at + 1 : at + 2] if _is_under(line, other)]
        below = drawn_next or sorted(
            (other for other in page if _is_under(line, other)), key=lambda other: -other.baseline
        )
        below = [other for other in below[:1] if _is_like(line, other)]
        if below and line.baseline - below[0].baseline < LONGEST_PITCH * line.size and not _begins_note(below[0]):
            return below
        later = self.lines[at + 1 : at + 1 + len(page) + len(self._pages.get(line.page + 1, ()))]
        onward = (
            other
            for other in later
            if _is_like(line, other)
            and (other.page == line.page + 1 or (other.page == line.page and other.left > line.left + 5 * line.size))
            and not _is_under(line, other)
        )
        return [*below, *filter(None, [next(onward, None)])]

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

    def is_justified(self, line: Line) -> bool:
        rights = Counter(round(other.right) for other in self._column(line) if len(other.words) > 2)
        return any(count + rights[right + 1] >= max(3, 0.4 * rights.total()) for right, count in rights.items())

    def paragraph_sign(self, line: Line, following: Line) -> int:
        """Return 1 if spacing or indents show a new paragraph, -1 if they show the same one, and 0 if neither."""
        if _begins_note(following):
            return 1
        column = self._column(following)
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
        return [other for other in near if abs(other.left - line.left) < 4.5 * line.size and _is_like(line, other)]


def _is_under(line: Line, other: Line) -> bool:
    is_lower = other.page == line.page and other.baseline < line.baseline - line.size / 2
    return is_lower and other.left < line.right and other.right > line.left - 4.5 * line.size


def _is_like(line: Line, other: Line) -> bool:
    """Tell whether two lines have one size of type. An address may be set in another font, a little smaller."""
    sizes = {word.size for word in (other.words[0], other.words[-1])} | {other.size}
    return any(abs(size - own) < 0.04 * own for size in sizes for own in (line.size, line.words[-1].size))


def _begins_note(line: Line) -> bool:
    first = line.words[0]
    return first.text.isdigit() and first.baseline - line.baseline > 0.15 * line.size


def _furniture(pages: Sequence[Page]) -> set[Line]:
    """Return the running heads and page numbers: outermost lines that stand apart, and are numbers or recur."""
    places: dict[tuple[str, int], list[Line]] = defaultdict(list)
    found = set()
    for page in pages:
        for side in (1, -1):
            lines = sorted(page.lines, key=lambda line: side * line.baseline)
            for line in lines[:MARGIN_LINES]:
                inward = next(
                    (other for other in lines if side * (other.baseline - line.baseline) > line.size / 2), None
                )
                gap = abs(inward.baseline - line.baseline) / line.size if inward else 0
                is_outermost = abs(line.baseline - lines[0].baseline) < line.size / 2
                is_indented = line.left > min(other.left for other in lines) + 6 * line.size
                if is_outermost and re.fullmatch(r"\W*\d{1,4}\W*", line.text) and is_indented and gap > 1.4:
                    found.add(line)
                if is_outermost and gap > 1.4:
                    places[re.sub(r"\d+", "0", line.text), round(line.baseline)].append(line)
    return found | {line for lines in places.values() if len({line.page for line in lines}) > 1 for line in lines}
