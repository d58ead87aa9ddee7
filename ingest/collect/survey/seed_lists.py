"""The parser of seed lists: domains in a text or CSV file, as people save them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from typing import NamedTuple
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from ingest.collect.survey.domains import domain_of, is_ip, suffix_splitter
from ingest.exceptions import Refusal
from ingest.text.tables import HEADER_WITHIN, TableRow, read_table
from ingest.warc.urls import host_of, typed_url

MAX_BYTES = 64 * 1024 * 1024
MAX_DOMAINS = 500_000
MAX_HOST = 253
HEADINGS = (
    "domains", "domain name", "domena", "domene", "ime domene", "url", "host", "hostname", "site", "website", "seed",
    "web address", "spletišče", "spletna stran", "spletno mesto", "spletni naslov", "splet", "web",
)  # fmt: skip
UNNAMED = [f"unnamed column {number}" for number in range(1, 13)]
"""Without a header, the domain may be in any of the first twelve columns."""
PUBLIC_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.([a-z]{2,}|xn--[a-z0-9-]+)|localhost")
RESERVED = (".example", ".test", ".invalid", "localhost")
MISTYPED = re.compile(r"\S*[.,/@]\S+")
BULLET_OR_COMMENT = re.compile(r"^([0-9]+[.)]|[-*•]) |(^|\s)(#|//).*")


class SkippedLine(NamedTuple):
    line: int
    text: str
    is_title: bool

    @property
    def message(self) -> str:
        if self.is_title:
            return _("Line %(line)d was read as a title: “%(text)s”") % self._asdict()
        return _("Line %(line)d names no domain: “%(text)s”") % self._asdict()


@dataclass(frozen=True, slots=True)
class SeedList:
    starts: list[str]
    """Each domain's home page, once, in the order of the list."""
    skipped: list[SkippedLine]

    @property
    def faults(self) -> list[str]:
        return [line.message for line in self.skipped if not line.is_title]

    def __add__(self, other: "SeedList") -> "SeedList":
        known = set(map(domain_of, self.starts))
        starts = self.starts + [start for start in other.starts if domain_of(start) not in known]
        _check_count(len(starts))
        return SeedList(starts, self.skipped + other.skipped)


def read_domains(data: bytes | str) -> SeedList:
    """Parse a seed list. A line that gives no domain is in `skipped`: as a title if above the first, else a fault."""
    if len(data) > MAX_BYTES:
        raise Refusal(_("A list of domains can have at most %(limit)d MiB.") % {"limit": MAX_BYTES // 2**20})
    lines = _lines(data)
    top = list(islice(lines, HEADER_WITHIN))
    # “Domains under gov.si” is a title, unless the list also names its other domains among words.
    is_wordy = sum(bool(_homes_in(cells) and not _homes_in(cells, may_be_title=True)) for _line, cells in top) > 1
    starts: dict[str, str] = {}
    skipped = []
    for line, cells in chain(top, lines):
        found = _homes_in(cells, may_be_title=not (starts or is_wordy))
        if not found:
            is_mistyped = len(cells) == 1 and MISTYPED.fullmatch(cells[0])
            skipped.append(SkippedLine(line, cells[0][:100], is_title=not (starts or is_mistyped)))
        for start in found:
            starts.setdefault(domain_of(start), start)
        _check_count(len(starts))
    if not starts:
        raise Refusal(_("The list names no domain. Put one on each line, such as example.si."))
    return SeedList(list(starts.values()), skipped)


def _check_count(count: int) -> None:
    if count > MAX_DOMAINS:
        raise Refusal(_("A list can have at most %(limit)d domains. Split it.") % {"limit": MAX_DOMAINS})


def _lines(data: bytes | str) -> Iterator[tuple[int, list[str]]]:
    """Yield each line's number and cells. Under a header, only the domain's cell counts."""

    def without_header() -> Iterator[TableRow]:
        return read_table(data, dict.fromkeys(UNNAMED, ()), required=UNNAMED, header=False)

    rows = read_table(data, {"domain": HEADINGS} | dict.fromkeys(UNNAMED[1:], ()), required=["domain"], header=False)
    first = next(rows, None)
    above = takewhile(lambda row: first is None or row.line < first.line, without_header())
    # A word such as “website” makes no header in or under a line that has a domain.
    if first is None or any(_homes_in(_cells(row), may_be_title=True) for row in above):
        rows = without_header()
    else:
        rows = chain([first], rows)
    return ((row.line, cells) for row in rows if (cells := _cells(row))[0])


def _cells(row: TableRow) -> list[str]:
    return [BULLET_OR_COMMENT.sub("", cell).strip() for cell in row.cells.values() if cell]


def _homes_in(cells: list[str], *, may_be_title: bool = False) -> list[str]:
    """Return a line's home URLs: every word if all are domains, else the first cell or word that is one."""
    words = [_home(word) for cell in cells for word in re.split(r"[\s,;]+", cell) if word]
    if all(words):
        return _likeliest(words)
    whole = [home for cell in cells if (home := _home(cell))]
    among_words = _likeliest(list(filter(None, words))) if words[0] or not may_be_title else []
    return (_likeliest(whole) or among_words)[:1]


def _likeliest(homes: list[str]) -> list[str]:
    """Drop names such as “M.Novak”, whose ending is no top-level domain, if the line has a better one."""
    if len(homes) < 2:
        return homes
    hosts = {home: host_of(home) for home in homes}
    real = [
        home for home, host in hosts.items() if is_ip(host) or host.endswith(RESERVED) or suffix_splitter()(host).suffix
    ]
    return real or homes


def _home(text: str) -> str:
    try:
        url = typed_url(text.strip("'“”„»«").lstrip("*."))
    except Refusal:
        return ""
    host, parts = host_of(url), urlsplit(url)
    is_mail = "@" in text.partition("://")[2 if "://" in text else 0].partition("/")[0]
    if is_mail or len(host) > MAX_HOST or not (PUBLIC_NAME.fullmatch(host) or is_ip(host)):
        return ""
    return f"{parts.scheme}://{parts.netloc}/"
