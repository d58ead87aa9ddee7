"""The parser of seed lists: domains in a text or CSV file, as people save them."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from ingest.collect.survey.domains import domain_of, is_ip
from ingest.exceptions import Refusal
from ingest.text.tables import read_table
from ingest.warc.urls import host_of, typed_url

MAX_BYTES = 64 * 1024 * 1024
MAX_DOMAINS = 500_000
MAX_HOST = 253
HEADINGS = (
    "domains", "domain name", "domena", "domene", "ime domene", "url", "host", "hostname", "site", "website", "seed",
    "web address", "spletišče", "spletna stran", "spletno mesto", "spletni naslov",
)  # fmt: skip
COLUMNS = {"domain": HEADINGS} | {f"unnamed column {number}": () for number in range(2, 13)}
"""Without a header, the domain may be in any of the first twelve columns."""
PUBLIC_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.([a-z]{2,}|xn--[a-z0-9-]+)|localhost")
BULLET_OR_COMMENT = re.compile(r"^([0-9]+[.)]|[-*•]) |(^|\s)(#|//).*")


@dataclass(frozen=True, slots=True)
class SeedList:
    starts: list[str]
    """Each domain's home page, once, in the order of the list."""
    faults: list[str]


def read_domains(data: bytes | str) -> SeedList:
    """Parse a seed list. Lines above the first domain count as a title; a later line without a domain is a fault."""
    if len(data) > MAX_BYTES:
        raise Refusal(_("A list of domains can have at most %(limit)d MiB.") % {"limit": MAX_BYTES // 2**20})
    starts: dict[str, str] = {}
    faults = []
    for row in read_table(data, COLUMNS, required=["domain"], header=False):
        cells = [BULLET_OR_COMMENT.sub("", cell).strip() for cell in row.cells.values() if cell]
        if not cells[0]:
            continue
        found = _homes_in(cells, may_be_title=not starts)
        if starts and not found:
            faults.append(_("Line %(line)d names no domain: “%(text)s”") % {"line": row.line, "text": cells[0][:100]})
        for start in found:
            starts.setdefault(domain_of(start), start)
        if len(starts) > MAX_DOMAINS:
            raise Refusal(_("A list can have at most %(limit)d domains. Split it.") % {"limit": MAX_DOMAINS})
    if not starts:
        raise Refusal(_("The list names no domain. Put one on each line, such as example.si."))
    return SeedList(list(starts.values()), faults)


def _homes_in(cells: list[str], *, may_be_title: bool) -> list[str]:
    """Return a line's home URLs: every word if all are domains, else the first cell or word that is one."""
    words = [_home(word) for cell in cells for word in re.split(r"[\s,;]+", cell) if word]
    if all(words):
        return words
    whole = [home for cell in cells if (home := _home(cell))]
    first = words[:1] if words[0] else [] if may_be_title else list(filter(None, words))[:1]
    return whole[:1] or first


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
