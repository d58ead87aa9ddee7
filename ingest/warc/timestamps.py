"""Capture times: always UTC, and written as 14 digits."""

import re
from calendar import monthrange
from datetime import UTC, datetime

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal

FIRST_MOMENT = "00000101000000"
LAST_MOMENT = "99991231235959"


def timestamp_of(time: datetime) -> str:
    time = time.astimezone(UTC)
    return f"{time.year:04}{time:%m%d%H%M%S}"


def parse_timestamp(digits: str, *, end: bool = False) -> datetime:
    """Parse 4 to 14 digits as the first second of the period that they name, or with `end` as its last."""
    if not re.fullmatch(r"[0-9]{4,14}", digits):
        raise Refusal(_("A time is 4 to 14 digits, such as 2019 or 20191225093000."))
    padded = digits + (LAST_MOMENT if end else FIRST_MOMENT)[len(digits) :]
    year = int(padded[:4])
    month, day, hour, minute, second = (int(padded[at : at + 2]) for at in range(4, 14, 2))
    try:
        # Only digits that the padding supplied are brought into range.
        if len(digits) == 5:
            month = (9 if end else 1) if digits[4] == "0" else int(digits[4]) * 10 + (2 if end else 0)
        if len(digits) == 7:
            day = int(digits[6]) * 10 + 9 if end else max(1, int(digits[6]) * 10)
        if len(digits) == 9 and end:
            hour = min(23, int(digits[8]) * 10 + 9)
        if len(digits) < 8 and end:
            day = min(day, monthrange(year, month)[1])
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    except ValueError:
        raise Refusal(_("There is no such time as %(time)s.") % {"time": digits}) from None


def parse_record_date(text: str) -> datetime | None:
    """Parse a WARC or ARC date, which may be incomplete, as UTC. Return None if it is invalid."""
    text = text.strip()
    try:
        if re.fullmatch(r"[0-9]{4,17}|[0-9]{4}-[0-9]{2}", text):
            return parse_timestamp(text.replace("-", "")[:14])
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (Refusal, ValueError, OverflowError):
        return None
