"""The comparison of a page with its archived copy: what it says, without its menus, clocks and counters.

The word lists are model-written, for Slovene and English.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from ingest.metadata.months import month_named
from ingest.text.pages import extract_page, kind_of
from ingest.text.words import clean
from perma.lists.findings import MAX_PASSAGES
from perma.replay.quotes import mark_quote, quote_in_text

CONTEXT_WORDS = 8
MAX_CHANGED_WORDS = 80
MAX_WORDS_ALIGNED = 3000
SHORT_LINE = 14
"""Words. A date or a number in a longer line is part of what the page says."""
MIN_PROSE = 40
"""Characters outside links. A page with fewer is a list of links, and these are its text."""

_UNITS = r"(?:seconds?|min(?:ute)?s?|hours?|days?|weeks?|months?|years?)"
_COUNTED = r"(?:views?|visit(?:or)?s|comments?|shares?|likes?|ogled\w*|obisk\w*|komentar\w*|všečk\w*|delitev)"
AGE = re.compile(
    rf"\b(?:\d+|an?) {_UNITS} ago\b|\bjust now\b"
    r"|\bpred (?:\d+ )?(?:sekund|minut|ur[oa]|dn[eo]|ted[ne]|mesec|let[oi])\w*"
)
COUNTER = re.compile(rf"{_COUNTED} ?[:(] ?\d[\d.,]*\)?|(?:^|(?<=[|·•] ))\d[\d.,]*k? {_COUNTED}(?= ?[|·•]|$)")
DATE_OR_TIME = re.compile(
    r"\d{4}-\d\d-\d\d(?:t[\d:.+z-]+)?|\b\d\d?[./] ?\d\d?[./] ?\d{2,4}\b|\b\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?\b"
    r"|\bob \d\d?\.\d\d\b|\b\d\d?(?:\.|st|nd|rd|th)? (?P<month>\w+)\.?,? \d{4}\b"
    r"|\b(?P<month_first>\w+)\.? \d\d?(?:st|nd|rd|th)?,? \d{4}\b"
)
CLOCK_WORDS = re.compile(
    r"\b(?:today(?: is)?|(?:last |page )*(?:updated?|modified|generated|printed|retrieved|accessed)"
    r"|current (?:date|time)|danes(?: je)?|(?:zadnj[aei]č? |stran )*(?:posodob|osvež|spremem|spremenj|natisn)\w+)\b"
)
FILLER = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|ponedeljek|torek|sreda|četrtek|petek|sobota|nedelja"
    r"|on|at|ob|dne|utc|gmt|cest|cet)\b|[\W_]"
)
COPYRIGHT = re.compile(r"^(?:©|\(c\) \d{4}|copyright (?:©|\d{4}))")
PUNCTUATION = ".,;:!?\"'“”„‘’«»…()"

Passage = list[tuple[str, str]]
"""Runs of words, each after its mark: `=` kept, `-` removed or `+` added."""


@dataclass(frozen=True, slots=True)
class PageBody:
    body: bytes
    url: str
    content_type: str


@dataclass(frozen=True, slots=True)
class Comparison:
    changed: bool
    passages: list[Passage]
    """The first changes. Empty also for a changed file without text."""
    changed_words: int
    quotes_in_copy: frozenset[str]
    quotes_in_live: frozenset[str]
    live_is_shell: bool = False
    """Whether the live page has scripts and next to no text."""


@dataclass(frozen=True, slots=True)
class _PageText:
    lines: list[str]
    """The main text."""
    aside: frozenset[str]
    """All other lines."""
    quotes: frozenset[str]
    has_scripts: bool = False


def compare(copy: PageBody, live: PageBody, quotes: Sequence[str]) -> Comparison:
    """Compare a copy with the live page, and look for the quotations in both. Run it in a supervised process."""
    old, new = _read(copy, quotes), _read(live, quotes)
    is_shell = new.has_scripts and sum(map(len, new.lines)) < MIN_PROSE
    if not old.lines and not new.lines and not new.has_scripts:
        return Comparison(copy.body != live.body, [], 0, old.quotes, new.quotes)
    passages = list(_passages(old, new))
    count = sum(len(words) for passage in passages for mark, words in passage if mark != "=")
    shown = [[(mark, _shortened(words)) for mark, words in passage if words] for passage in passages[:MAX_PASSAGES]]
    return Comparison(bool(passages), shown, count, old.quotes, new.quotes, is_shell)


def quotes_in(page: PageBody, quotes: Sequence[str]) -> frozenset[str]:
    """Return the quotations that a page has. Run it in a supervised process."""
    return _read(page, quotes).quotes


def _read(page: PageBody, quotes: Sequence[str]) -> _PageText:
    if kind_of(page.content_type, page.url, page.body) is None:
        return _PageText([], frozenset(), frozenset())
    read = extract_page(page.body, url=page.url, content_type=page.content_type)
    lines, aside = _lines(read.text.main), _lines(read.text.rest)
    if read.tree is None:
        whole = f"{read.text.main}\n{read.text.rest}"
        return _PageText(
            lines + aside, frozenset(), frozenset(quote for quote in quotes if quote_in_text(whole, quote))
        )
    links = {line for node in read.tree.document.query_selector_all("a[href]")[:] for line in _one_line(node.text)}
    prose = [line for line in lines if line not in links]
    if sum(map(len, prose)) >= MIN_PROSE:
        lines, aside = prose, [*aside, *links]
    has_scripts = read.tree.document.query_selector("script") is not None
    found = frozenset(quote for quote in quotes if mark_quote(read.tree, quote))
    return _PageText([line for line in lines if _gist(line)], frozenset(aside), found, has_scripts)


def _lines(text: str) -> list[str]:
    return [line for written in text.splitlines() for line in _one_line(written)]


def _one_line(text: str) -> list[str]:
    return [line] if (line := " ".join(clean(text).split())) else []


def _gist(line: str) -> str:
    """Return what a line says apart from the time of the visit, which may be nothing."""
    text = line.casefold()
    if len(text.split()) <= SHORT_LINE:
        if COPYRIGHT.match(text):
            return ""
        timeless = COUNTER.sub("", AGE.sub("", text))
        undated = DATE_OR_TIME.sub(_without_date, timeless)
        if undated != text and not FILLER.sub("", CLOCK_WORDS.sub("", undated)):
            return ""
        # A date is dropped from a byline that says "updated", but not from a sentence that sets a deadline.
        text = undated if CLOCK_WORDS.search(text) and re.search(r"[|·•]", text) else timeless
    return " ".join(map(_bare, text.split()))


def _without_date(found: re.Match[str]) -> str:
    month = found["month"] or found["month_first"]
    return found[0] if month and not month_named(month, "") else ""


def _bare(word: str) -> str:
    return word.casefold().strip(PUNCTUATION).replace("’", "'").replace("–", "-")


def _passages(old: _PageText, new: _PageText) -> Iterator[list[tuple[str, list[str]]]]:
    """Yield the changes: first by lines, then by words, so that a line broken elsewhere is no change."""
    matcher = SequenceMatcher(None, list(map(_gist, old.lines)), list(map(_gist, new.lines)))
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            continue
        # A line that one reading takes for main text and the other for its surroundings is still there.
        before = " ".join(line for line in old.lines[old_start:old_end] if line not in new.aside).split()
        after = " ".join(line for line in new.lines[new_start:new_end] if line not in old.aside).split()
        bare_before, bare_after = list(map(_bare, before)), list(map(_bare, after))
        if bare_before == bare_after:
            continue
        words = SequenceMatcher(None, bare_before, bare_after, autojunk=len(before) + len(after) > MAX_WORDS_ALIGNED)
        if words.ratio() < 0.4:
            yield [("-", before), ("+", after)]
            continue
        for group in words.get_grouped_opcodes(CONTEXT_WORDS):
            passage = []
            for change, first, last, new_first, new_last in group:
                removed, added = before[first:last], after[new_first:new_last]
                passage += [("=", added)] if change == "equal" else [("-", removed), ("+", added)]
            yield passage


def _shortened(words: Sequence[str]) -> str:
    text = " ".join(words[:MAX_CHANGED_WORDS])[: 20 * MAX_CHANGED_WORDS]
    return text if text == " ".join(words) else f"{text} …"
