"""Dates of publication, which may name only a year or a month, as numbers that sort: 2018-05 is 20180500."""

import re

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.metadata.typed_dates import parse_typed_date

ISO_DATE = re.compile(r"[12][0-9]{3}(-(0[1-9]|1[0-2])(-[0-3][0-9])?)?(?![0-9])")
RANGE = re.compile(r"\.{2,3}|…|–|(?<=^[0-9]{4}) ?- ?(?=[0-9]{4}$)")
FIRST, LAST = 1_0000, 9999_9999


def publication_date(value: str) -> str:
    """Return the year, month or day with which a record's date begins, or an empty string."""
    found = ISO_DATE.match(value)
    return found[0] if found else ""


def date_number(date: str, filler: str = "0") -> int:
    """Return 0 for no date. With the filler 9, return the last number of the year or month."""
    return int(date.replace("-", "")[:8].ljust(8, filler))


def parse_range(text: str) -> tuple[int, int]:
    """Return the first and last number of a typed date, or of a range such as `2018..2019`. An end may be left out."""
    first, *others = (part.strip() for part in RANGE.split(text, maxsplit=1))
    last = others[0] if others else first
    start = date_number(_iso(first)) if first or not last else FIRST
    end = date_number(_iso(last), "9") if last else LAST
    if start > end:
        raise Refusal(_("In “%(text)s”, the first date is later than the second.") % {"text": text[:100]})
    return start, end


def _iso(typed: str) -> str:
    return parse_typed_date(typed, years=range(1, 10_000))
