"""The parameters of the CDX server API, as pywb names them."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.warc.timestamps import parse_timestamp
from ingest.warc.urls import typed_url

Line = dict[str, str]

FIELDS = ("urlkey", "timestamp", "url", "mime", "status", "digest", "length", "offset", "filename")
FIELD_ALIASES = {"original": "url", "statuscode": "status", "mimetype": "mime"}
MAX_LINES = 100_000
MAX_FILTERS = 20
MAX_FILTER_LENGTH = 1000
MAX_PAGE_SIZE = 30
YES = ("true", "1", "yes", "on")


@dataclass(frozen=True, slots=True)
class CdxQuery:
    url: str
    match: str
    start: datetime | None
    end: datetime | None
    closest: datetime | None
    reverse: bool
    limit: int
    filters: Sequence[Callable[[Line], bool]]
    collapse_time: int
    fields: Sequence[str]
    output: str
    page: int | None
    page_size: int
    counts_pages: bool

    @property
    def needs_scan(self) -> bool:
        """Tell whether more than `limit` captures must be read to choose the lines."""
        return bool(self.filters or self.closest or self.collapse_time)


def read_query(values: Mapping[str, str], filters: Sequence[str]) -> CdxQuery:
    given = {name: value.strip() for name, value in values.items() if value.strip()}
    if "url" not in given:
        raise Refusal(_("The url parameter is missing. Try /cdx?url=example.si/*"))
    if len(filters) > MAX_FILTERS or any(len(text) > MAX_FILTER_LENGTH for text in filters):
        message = _("A query can have %(count)d filters of up to %(length)d characters.")
        raise Refusal(message % {"count": MAX_FILTERS, "length": MAX_FILTER_LENGTH})
    url = given["url"]
    implied = "domain" if url.startswith("*.") else "prefix" if url.endswith("*") else "exact"
    match = _choice(given, "matchType", implied, "exact", "prefix", "host", "domain")
    names = given.get("fields") or given.get("fl")
    return CdxQuery(
        url=typed_url(url if match == "exact" else url.removeprefix("*.").removesuffix("*")),
        match=match,
        start=_time(given.get("from") or given.get("from_ts"), end=False),
        end=_time(given.get("to"), end=True),
        closest=_time(given.get("closest"), end=True),
        reverse=_choice(given, "sort", "", "reverse", "closest") == "reverse"
        or given.get("reverse", "").lower() in YES,
        limit=min(_number(given, "limit") or MAX_LINES, MAX_LINES),
        filters=[_filter(text) for text in filters if text],
        collapse_time=_number(given, "collapseTime"),
        fields=[_field(name) for name in names.split(",")[: 2 * len(FIELDS)]] if names else FIELDS,
        output=_choice(given, "output", "cdxj", "cdxj", "json", "text"),
        page=_number(given, "page") if "page" in given else None,
        page_size=min(_number(given, "pageSize") or 5, MAX_PAGE_SIZE),
        counts_pages=given.get("showNumPages", "").lower() in YES,
    )


def _choice(given: Mapping[str, str], name: str, default: str, *choices: str) -> str:
    if name in given and given[name].lower() not in choices:
        raise Refusal(_("%(name)s must be one of: %(choices)s.") % {"name": name, "choices": ", ".join(choices)})
    return given.get(name, default).lower()


def _number(given: Mapping[str, str], name: str) -> int:
    if name in given and not re.fullmatch("[0-9]{1,9}", given[name]):
        raise Refusal(_("%(name)s must be a whole number of up to nine digits.") % {"name": name})
    return int(given.get(name, 0))


def _time(text: str | None, *, end: bool) -> datetime | None:
    return parse_timestamp(re.sub("[-:TZ ]", "", text), end=end) if text else None


def _field(name: str) -> str:
    field = FIELD_ALIASES.get(name.strip(), name.strip())
    if field not in FIELDS:
        message = _("There is no field “%(name)s”. The fields are: %(fields)s.")
        raise Refusal(message % {"name": name[:50], "fields": ", ".join(FIELDS)})
    return field


def _filter(text: str) -> Callable[[Line], bool]:
    """Parse `[!][=|~][field:]value`: contains, `=` equals, `~` begins with a regex match; `!` negates."""
    inverted, text = text.startswith("!"), text.removeprefix("!")
    how, text = (text[0], text[1:]) if text.startswith(("=", "~")) else ("", text)
    name, colon, wanted = text.partition(":")
    field, wanted = (_field(name), wanted) if colon else ("", text)
    pattern = _pattern(wanted) if how == "~" else None

    def passes(line: Line) -> bool:
        value = line.get(field, "") if field else f"{line['urlkey']} {line['timestamp']} {json.dumps(line)}"
        found = pattern(value) if pattern else value == wanted if how else wanted in value
        return bool(found) != inverted

    return passes


def _pattern(text: str) -> Callable[[str], object]:
    import re2  # Patterns are untrusted, and RE2 runs any of them in linear time.

    options = re2.Options()
    options.log_errors = False
    try:
        match: Callable[[str], object] = re2.compile(text, options).match
    except re2.error:
        raise Refusal(_("“%(text)s” is not a regular expression in RE2's syntax.") % {"text": text[:100]}) from None
    return match
