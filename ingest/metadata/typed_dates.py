"""The dates that people type into queries, forms and commands."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.metadata.dates import YEARS
from ingest.metadata.months import month_named

SEPARATOR = re.compile(r"(?:(?<=\d)(?:st|nd|rd|th|t(?=\d))|[\s.,/-])+")
# Each separator is a space here, and M marks a month that was given by name.
FORMATS = (
    "%Y", "%Y %m", "%m %Y", "M%m %Y", "%Y %m %d", "%d %m %Y", "%d M%m %Y", "M%m %d %Y", "%Y M%m %d",
    "%Y %m %d %H:%M", "%Y %m %d %H:%M:%S", "%d %m %Y %H:%M",
    "%Y%m", "%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S",
)  # fmt: skip
FORMAT_BY_SHAPE = {re.sub("%.", "00", format_.replace("%Y", "0000")): format_ for format_ in FORMATS}
RANGE_SIGN = re.compile(r"[/–—-]|\.\.| (?:do|to) ", re.IGNORECASE)
TWO_YEARS = re.compile(r"([0-9]{4}) ?([/–—-]) ?([0-9]{2})")
LONGEST_RANGE = 100


def parse_typed_date(text: str, years: range = YEARS) -> str:
    """Return a date in ISO 8601, no more precise than it was typed: 2019, 2019-12, 2019-12-25T10:30.

    The text's shape picks the one format that is tried. dateparser and dateutil would guess: 2019-13 is 13 December.
    """
    numbers = re.sub(r"[^\W\d_]{3,}", lambda name: f" M{month_named(name[0], '')} ", text.lower()).strip()
    numbers = SEPARATOR.sub(" ", re.sub(r"(?<=:\d\d)z$|\.$", "", numbers))
    numbers = re.sub(r"(?<![\d:])\d(?!\d)", r"0\g<0>", numbers)
    shape = re.sub("[0-9]", "0", numbers)
    if shape not in FORMAT_BY_SHAPE:
        message = _("“%(text)s” cannot be read as a date. Write 2019, 2019-12, 2019-12-25 or 25. 12. 2019.")
        raise Refusal(message % {"text": text[:100]})
    with suppress(ValueError):
        time = datetime.strptime(numbers, FORMAT_BY_SHAPE[shape]).replace(tzinfo=UTC)
        if time.year in years:
            return time.isoformat()[: 1 + 3 * FORMAT_BY_SHAPE[shape].count("%")]
    raise Refusal(_("There is no such date as %(text)s.") % {"text": text[:100]})


def parse_typed_day(text: str) -> str:
    """Return a typed year, month or day, without the time and zone that a program may send after it."""
    return parse_typed_date(re.sub(r"(?<=\d)T\d\d:\d\d[\d:.,]*(?:Z|[+-][\d:]{2,5})?\s*$", "", text))[:10]


def parse_typed_period(text: str) -> str:
    """Return a typed year, month or day, or a range of them as an ISO 8601 interval: 2018/2019."""
    if (short := TWO_YEARS.fullmatch(text)) and int(short[3]) == (int(short[1]) + 1) % 100:
        years = f"{short[1]}/{int(short[1]) + 1}"
        if not 1 <= int(short[3]) <= 12:
            text = years
        elif short[2] != "-":
            message = _("“%(text)s” can be a month or two years. Write %(month)s or %(years)s.")
            raise Refusal(message % {"text": text, "month": f"{short[1]}-{short[3]}", "years": years})
    with suppress(Refusal):
        return parse_typed_day(text)
    for sign in RANGE_SIGN.finditer(text[:LONGEST_RANGE]):
        try:
            start, end = parse_typed_day(text[: sign.start()].strip()), parse_typed_day(text[sign.end() :].strip())
        except Refusal:
            continue
        if start[: len(end)] > end:
            raise Refusal(_("The range “%(text)s” ends before it begins.") % {"text": text})
        return start if start == end else f"{start}/{end}"
    return parse_typed_day(text)  # Its refusal names the cause.
