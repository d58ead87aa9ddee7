"""Periods of time in whole UTC seconds, and the dates that `from:` and `to:` take."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ingest.metadata.typed_dates import parse_typed_date
from ingest.warc.timestamps import parse_timestamp

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SPACED_DATE = r"(?:[0-9]{1,2}(?:[./-] ?| (?![0-9])))?(?:[0-9]{1,2}(?=[./-])|[^\W\d_]{3,13})[./-]? ?[0-9]{4}"


def seconds_of(time: datetime) -> int:
    return (time - EPOCH) // timedelta(seconds=1)


def time_of(seconds: int) -> datetime:
    return EPOCH + timedelta(seconds=seconds)


@dataclass(frozen=True, slots=True)
class Period:
    """A span of seconds, both ends included."""

    first: int = seconds_of(datetime.min.replace(tzinfo=UTC))
    last: int = seconds_of(datetime.max.replace(tzinfo=UTC))

    @classmethod
    def year(cls, year: int) -> "Period":
        return cls(cls.month(year, 1).first, cls.month(year, 12).last)

    @classmethod
    def month(cls, year: int, month: int) -> "Period":
        first = seconds_of(datetime(year, month, 1, tzinfo=UTC))
        return cls(first, first + monthrange(year, month)[1] * 86_400 - 1)

    @property
    def years(self) -> int:
        """Return the number of calendar years that the period touches."""
        return time_of(self.last).year - time_of(self.first).year + 1

    def halves(self) -> list["Period"]:
        middle = (self.first + self.last) // 2
        return [Period(self.first, middle), Period(middle + 1, self.last)]

    def __and__(self, other: "Period") -> "Period":
        return Period(max(self.first, other.first), min(self.last, other.last))

    def __bool__(self) -> bool:
        return self.first <= self.last

    def __contains__(self, seconds: int) -> bool:
        return self.first <= seconds <= self.last


ALWAYS = Period()


def parse_period(text: str) -> Period:
    """Return the whole of the year, month, day or moment that a person typed."""
    digits = re.sub("[-T:]", "", parse_typed_date(text, years=range(1, 10_000)))
    return Period(seconds_of(parse_timestamp(digits)), seconds_of(parse_timestamp(digits, end=True)))
