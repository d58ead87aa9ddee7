"""Stretches of time in whole UTC seconds, and the dates that `from:` and `to:` take."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.metadata.months import month_named
from ingest.warc.timestamps import parse_timestamp

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DAY_FIRST = (
    r"(?:(?P<day>[0-9]{1,2})(?:[./-] ?| (?![0-9])))?"
    r"(?P<month>[0-9]{1,2}(?=[./-])|[^\W\d_]{3,13})[./-]? ?(?P<year>[0-9]{4})"
)
YEAR_FIRST = (
    r"(?P<year>[0-9]{4})[./-](?P<month>[0-9]{1,2})"
    r"(?:[./-](?P<day>[0-9]{1,2})(?:[T ](?P<hour>[0-9]{2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}))?Z?)?)?"
)
SPACED_DATE = re.compile(rf"{DAY_FIRST}\.?(?![^\s)])", re.IGNORECASE)
"""`25. 12. 2019` is one value although it holds spaces."""


def seconds_of(time: datetime) -> int:
    return (time - EPOCH) // timedelta(seconds=1)


def time_of(seconds: int) -> datetime:
    return EPOCH + timedelta(seconds=seconds)


@dataclass(frozen=True, slots=True)
class Period:
    """Both ends belong to it."""

    first: int = seconds_of(datetime.min.replace(tzinfo=UTC))
    last: int = seconds_of(datetime.max.replace(tzinfo=UTC))

    def __and__(self, other: "Period") -> "Period":
        return Period(max(self.first, other.first), min(self.last, other.last))

    def __bool__(self) -> bool:
        return self.first <= self.last

    def __contains__(self, seconds: int) -> bool:
        return self.first <= seconds <= self.last


ALWAYS = Period()


def period_named(text: str) -> Period:
    """The year, month, day or moment that a person wrote."""
    digits = " ".join(text.split()).removesuffix(".")
    if found := re.fullmatch(DAY_FIRST, digits) or re.fullmatch(YEAR_FIRST, digits, re.I):
        parts = found.groupdict()
        parts["month"] = str(month_named(parts["month"], "") or parts["month"])
        names = ("year", "month", "day", "hour", "minute", "second")
        digits = "".join(parts[name].zfill(2) for name in names if parts.get(name))
    if not re.fullmatch(r"([0-9]{2}){2,7}", digits):
        raise Refusal(
            _("“%(text)s” cannot be read as a date. Write 2019, 2019-12, 2019-12-25 or 25. 12. 2019.")
            % {"text": text[:100]}
        )
    try:
        return Period(seconds_of(parse_timestamp(digits)), seconds_of(parse_timestamp(digits, end=True)))
    except Refusal:
        raise Refusal(_("There is no such date as %(text)s.") % {"text": text}) from None
