"""The addresses in a PDF. One that wraps is made whole by its link annotation, or else by layout and wording."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, product

from perma.papers.line_breaks import SURE, Vocabulary, hyphen_readings, open_address, wording_odds
from perma.papers.mentions import Mention, address_start, as_url, cited, letters_of, mentions_in, spelt_addresses
from perma.papers.paper import CitedAddress
from perma.papers.pdf_layout import Layout
from perma.papers.pdf_lines import Line, Page, Word

DOUBT = -0.5
"""Between these odds and `SURE`, both readings are kept."""
CERTAIN = 50.0
MAX_READINGS = 4
MAX_LINES = 40
FULL = 1.0
"""A line with fewer ems left has no room for another character."""


@dataclass(slots=True)
class _Wrapped:
    """The pieces of one word, from the lines that it runs over."""

    pieces: list[str]
    hrefs: list[str]
    joints: list[list[str]] = field(default_factory=list)
    """What a hyphen at the end of each piece but the last may stand for, the likelier first."""
    doubts: list[int] = field(default_factory=list)
    """The numbers of pieces after which it may have ended."""

    @property
    def text(self) -> str:
        return self._joined([joints[0] for joints in self.joints])

    def _joined(self, joints: Sequence[str]) -> str:
        ended = (piece.removesuffix("-") + joint for piece, joint in zip(self.pieces, joints, strict=False))
        return "".join(ended) + self.pieces[len(joints)]

    def readings(self) -> list[str]:
        """Return the ways to read it, the longer first: a cut address often answers too, with the wrong page."""
        return [
            self._joined(joints)
            for count in (len(self.pieces), *reversed(self.doubts))
            for joints in islice(product(*self.joints[: count - 1]), MAX_READINGS)
        ]


class _Typesetting:
    """The habits of the program that set a paper, which tell what a line's end means."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.layout = Layout(pages)
        lines = self.layout.lines
        self.vocabulary = Vocabulary(word.text for line in lines for word in line.words)
        inner = [word for line in lines for word in line.words[1:-1] if word.text.isalpha()]
        self.prose_looks = Counter(word.first_look for word in inner)
        hyphenated = [line.words[-1] for line, following in pairwise(lines) if self._is_hyphenated(line, following)]
        self.hyphenates = len(hyphenated) > len(lines) / 100
        written = [
            apart for line in lines for word in line.words if word.text[-1] != "-" for apart in word.hyphens_apart
        ]
        added = [word.hyphens_apart[-1] for word in hyphenated]
        # LibreOffice draws a hyphen that it adds by itself, and a written one with its word.
        self.added_hyphens_show = len(written) > 2 and sum(written) < len(written) / 10 and sum(added) > len(added) / 2
        ends = [
            (line, following, head)
            for line, following in pairwise(lines)
            if (head := open_address(line.words[-1].text))
        ]
        spaces = [
            line.ends_in_space
            for line, following in pairwise(lines)
            if line.words[-1].text.isalpha() and following.words[0].text.isalpha() and following.text[0].islower()
        ]
        # Some programs draw the space at which they wrap a line. Then a line without one ends inside a word.
        self.spaces_show = len(spaces) > 4 and sum(spaces) > 0.9 * len(spaces)
        self.links_wrap = any(_link_going_on(head, line.words[-1].hrefs) for line, _following, head in ends)
        self.breaks = Counter(
            _kind_of_break(head, following.words[0].text)
            for line, following, head in ends
            if len(line.words) > 1 and wording_odds(head, following.text.split(), self.vocabulary) >= 5
        )

    @staticmethod
    def _is_hyphenated(line: Line, following: Line) -> bool:
        return bool(
            len(line.words) > 1
            and re.fullmatch(r"\W?[^\W\d_]{2,}-", line.words[-1].text)
            and re.fullmatch(r"[^\W\d_A-Z]{2,}\W*", following.words[0].text)
        )

    def wrapped(self, line: Line, taken: set[Line]) -> _Wrapped:
        """Follow a line's last word over the next lines. Those whose first word it takes are added to `taken`."""
        word = _Wrapped([line.words[-1].text], list(line.words[-1].hrefs))
        while len(word.pieces) < MAX_LINES:
            text = word.text
            if not (open_address(text) or re.search(r"(?i)(\b(h|ht|htt|https?:?/?|w+|10?)|\d|[-.])$", text)):
                break
            candidates = [other for other in self.layout.successors(line) if other not in taken]
            scored = [(self._odds(text, word.hrefs, line, other), other) for other in candidates]
            odds, following = max(scored, key=lambda pair: pair[0], default=(-CERTAIN, line))
            if odds < DOUBT:
                break
            tail = following.words[0]
            if odds < SURE:
                word.doubts.append(len(word.pieces))
            word.joints.append(self._joints(text, line.words[-1], tail))
            word.pieces.append(tail.text)
            word.hrefs += [href for href in tail.hrefs if href not in word.hrefs]
            taken.add(line := following)
            if len(following.words) > 1:
                break
        return word

    def _joints(self, text: str, last: Word, tail: Word) -> list[str]:
        if not text.endswith("-"):
            return [""]
        if self.added_hyphens_show and last.hyphens_apart:
            return [""] if last.hyphens_apart[-1] else ["-"]
        is_doubtful = self.hyphenates and open_address(text)
        return hyphen_readings(text, tail.text, self.vocabulary) if is_doubtful else ["-"]

    def _odds(self, text: str, hrefs: list[str], line: Line, following: Line) -> float:
        last, tail = line.words[-1], following.words[0]
        if text.endswith("-") and self._joints(text, last, tail) == [""]:
            return CERTAIN if address_start(text[:-1] + tail.text) else -CERTAIN
        head = open_address(text)
        if not head:
            return CERTAIN if _breaks_start(text, tail.text) else -CERTAIN
        if href := _link_going_on(head, hrefs):
            spelt = next(spelt_addresses(head + tail.text), None)
            fits = spelt and spelt.end > len(head) and letters_of(href).startswith(letters_of(spelt.url))
            return CERTAIN if fits and (href in tail.hrefs or not tail.hrefs) else -CERTAIN
        odds = wording_odds(head, following.text.split(), self.vocabulary)
        if hrefs and hrefs[-1] in tail.hrefs and letters_of(hrefs[-1]) != letters_of(as_url(head)):
            odds += 4
        elif hrefs and hrefs[-1] not in tail.hrefs:
            # A link that ends with the line is whole, unless it was made of the printed line.
            odds -= 4 if self.links_wrap else 0.5
        elif not hrefs:
            odds += self._odds_of_look(last, tail)
        return odds + self._odds_of_layout(head, line, following)

    def _odds_of_look(self, last: Word, tail: Word) -> float:
        if not last.last_look or not tail.first_look:
            return 0
        if last.last_look != tail.first_look:
            return -6
        return 6 if self.prose_looks.total() > 20 and self.prose_looks[tail.first_look] < 2 else 0

    def _odds_of_layout(self, head: str, line: Line, following: Line) -> float:
        tail, room = following.words[0], self.layout.room_after(line)
        sign = self.layout.paragraph_sign(line, following)
        odds = {1: -7.0, 0: 0.0, -1: 1.0}[sign] - 7 * line.ends_in_space
        if self.spaces_show and not line.ends_in_space and room > FULL / 3 and (sign < 0 or tail.text[0].islower()):
            odds += 3
        unbroken = len(tail.text.partition("-")[0]) + ("-" in tail.text)
        if room > (tail.right - tail.left) * unbroken / len(tail.text) / line.size + FULL:
            # The next word would have fitted. Only a break that was typed leaves such room, and not before a new page.
            return odds - (2.5 if following.page == line.page and following.baseline < line.baseline else 9)
        if len(line.words) == 1 and room < FULL:
            return odds + 2.5  # The address fills the line.
        kind = _kind_of_break(head, tail.text)
        if kind == "word" and room > FULL * 1.3:
            return odds - 3.5
        if kind != "-" and self.breaks.total() >= 4:
            return odds + (1 if self.breaks[kind] else -3)
        return odds


def _kind_of_break(head: str, tail: str) -> str:
    return head[-1] if head[-1] in "-/." else "word" if head[-1].isalnum() and tail[0].isalnum() else "other"


def _link_going_on(head: str, hrefs: list[str]) -> str:
    """Return the link behind an address that spells it and more, or ""."""
    printed = letters_of(as_url(head))
    return next((href for href in hrefs if (target := letters_of(href)) != printed and target.startswith(printed)), "")


def _breaks_start(text: str, tail: str) -> bool:
    """Tell whether a line ends inside what marks an address, as in `ht` and `tps://`."""
    start = address_start(text + tail)
    if not start or start.start() >= len(text) or address_start(text):
        return False
    own = address_start(tail)
    return not own or own.start() > 0 or not start["host"] or text.endswith("-")


def addresses_in_pages(pages: Sequence[Page]) -> Iterator[CitedAddress]:
    typesetting = _Typesetting(pages)
    layout = typesetting.layout
    parts: list[str] = []
    links: list[Mention] = []
    page_starts: list[int] = []
    readings: dict[str, tuple[str, ...]] = {}
    taken: set[Line] = set()
    length = 0
    # Running heads come last, so that they part no reference.
    lines = [*layout.lines, *(line for page in pages for line in page.lines if line in layout.furniture)]
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        page_starts.append(length)
        words = [(word.text, word.hrefs) for word in line.words[line in taken :]]
        if words:
            wrapped = typesetting.wrapped(line, taken)
            best, *others = wrapped.readings()
            words[-1] = best, wrapped.hrefs
            if others and (urls := [url for text in (best, *others) for url in _last_address(text)]):
                readings.setdefault(urls[0], tuple(dict.fromkeys(url for url in urls if url != urls[0])))
        for text, hrefs in words:
            links += [Mention(length, length + len(text), href) for href in hrefs]
            parts.append(f"{text} ")
            length += len(text) + 1
        if parts and following and following not in taken and _ends_paragraph(layout, line, following):
            parts[-1] = f"{parts[-1][:-1]}\n"
    text, linked = "".join(parts), {link.url for link in links}
    for mention in mentions_in(text, links):
        alternatives = mention.alternatives if mention.url in linked else readings.get(mention.url, ())
        page = lines[bisect_right(page_starts, mention.start) - 1].page
        yield cited(text, replace(mention, alternatives=alternatives[: MAX_READINGS - 1]), page)
    for page_with_links in pages:  # A link may lie on a picture.
        for href in page_with_links.hrefs:
            if href not in linked:
                yield CitedAddress(href, found_as=href, page=page_with_links.number)


def _last_address(text: str) -> list[str]:
    return [mention.url for mention in spelt_addresses(text)][-1:]


def _ends_paragraph(layout: Layout, line: Line, following: Line) -> bool:
    if line in layout.furniture or following in layout.furniture or abs(line.size - following.size) > 0.1 * line.size:
        return True
    if following.text[0].islower():
        return False
    first = following.words[0]
    is_short = layout.room_after(line) > (first.right - first.left) / line.size + 2 * FULL
    return is_short or layout.paragraph_sign(line, following) == 1
