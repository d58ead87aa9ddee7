"""Dates in pages' markup and running text, normalised to W3CDTF."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import NamedTuple

from ingest.metadata.months import month_named

YEARS = range(1000, 2100)
_WORD = r"[^\W\d_]{3,13}"
_ORDINAL = r"(?:\s?(?:st|nd|rd|th|er|º|°)|\.)?"
# Every spelling is matched from its first digit, which lets the search skip all other text quickly.
DATE = re.compile(
    rf"""(?P<first>\d\d{{0,3}})(?:
        \s?(?P<mark>[-./年년])\s?(?P<second>\d\d?)\s?(?:(?P=mark)|[月월])\s?(?P<third>\d{{4}}|\d\d?)(?!\d)
      | {_ORDINAL}[\s/-]{{0,3}}(?:(?:de|of)\s)?(?P<name>{_WORD})
        \.?,?[\s/-]{{0,3}}(?:del?\s)?(?P<last>\d{{4}}|\d\d?)(?!\d)
      | {_ORDINAL}(?:\s?,\s{{0,2}}|\s{{1,2}})(?P<year>\d{{4}})(?!\d)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
NAME_BEFORE = re.compile(rf"({_WORD})\.?\s{{0,2}}$")
COMPACT = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:T?\d{4,6}.*)?")
C_TIME = re.compile(r"\s\d\d:\d\d:\d\d(?:\s[A-Z]{3,4}|\s[+-]\d{4})?(?=\s\d{4})")
YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})(?:-(?P<month>\d\d))?\.?")
MONTH_AND_YEAR = re.compile(rf"(?P<month>{_WORD}|\d\d?(?=[./]))[./]?\s?(?:de\s)?(?P<year>\d{{4}})")
MONTH_FIRST = ("en", "en-us", "en-ca")


class DateMatch(NamedTuple):
    day: str
    start: int
    end: int


def read_date(text: str, language: str = "") -> str | None:
    """Return the first whole date in a short text, or a month or year if the text is only that."""
    text = " ".join(text[:300].split())
    if re.fullmatch(r"1[0-9]{9}([0-9]{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC).date().isoformat()
    if compact := COMPACT.fullmatch(text):
        return _day(*map(int, compact.groups()))
    if found := next(find_dates(C_TIME.sub("", text), language), None):
        return found.day
    if partial := YEAR_AND_MONTH.fullmatch(text) or MONTH_AND_YEAR.fullmatch(text):
        name = partial["month"] or "1"
        first = _day(int(partial["year"]), int(name) if name.isdecimal() else month_named(name, language) or 0, 1)
        return first and first[: 7 if partial["month"] else 4]
    return None


def find_dates(text: str, language: str = "") -> Iterator[DateMatch]:
    """Find every whole date in a text. The language only decides whether 3/4/2019 is in March."""
    position = 0
    while match := DATE.search(text, position):
        found = _read(match, language)
        position = found.end if found else match.end("first")
        if found:
            yield found


def _read(match: re.Match[str], language: str) -> DateMatch | None:
    text, (start, end), first = match.string, match.span(), match["first"]
    if text[start - 1 : start].isdecimal():
        return None
    if match["mark"]:
        day = _numeric(match, language)
    elif match["name"]:
        month, last = month_named(match["name"], language) or 0, match["last"]
        if len(first) == 4:
            day = _day(int(first), month, int(last))
        else:
            day = _day(_full_year(last), month, int(first)) if len(last) == 4 or "-" in match[0] else None
    elif name := NAME_BEFORE.search(text, max(0, start - 16), start):
        day, start = _day(int(match["year"]), month_named(name[1], language) or 0, int(first)), name.start()
    else:
        return None
    return DateMatch(day, start, end) if day else None


def _numeric(match: re.Match[str], language: str) -> str | None:
    first, second, third = match["first"], match["second"], match["third"]
    if len(first) == 4:
        return _day(int(first), int(second), int(third))
    if len(third) < 4:
        # With a short year, only the strict spellings are told from version and telephone numbers.
        around = match.string[max(0, match.start() - 2) : match.end() + 2]
        strict = re.fullmatch(r"\d\d\.\d\d\.\d\d|\d\d?/\d\d?/\d\d", match[0])
        if not strict or re.search(r"(\d+[./]){3}\d", around):
            return None
    day, month, year = int(first), int(second), _full_year(third)
    if match["mark"] != "." and day <= 12 and (month > 12 or language.lower() in MONTH_FIRST):
        day, month = month, day
    return _day(year, month, day)


def _full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 70 else 1900)


def _day(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat() if year in YEARS else None
    except ValueError:
        return None
