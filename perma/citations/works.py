"""What a citation says of a page, from its link, its record and its site's approved record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from urllib.parse import unquote, urlencode

from django.conf import settings

from ingest.archive.models import Capture
from ingest.describe.records.site_records import approved_records_around
from ingest.metadata.names.parser import AuthorName, body, parse_name
from ingest.metadata.statements import Element, Statement, title_of, values_of
from ingest.warc.urls import readable_host, site_of
from perma.citations.markup import one_line
from perma.models import Link
from perma.replay.fragments import is_route, route_in

MAX_AUTHORS = 20
LANGUAGES = ("sl", "en")
"""Those in which citations are written."""


@dataclass(frozen=True, slots=True)
class CitedWork:
    code: str
    title: str
    authors: tuple[AuthorName, ...]
    site: str
    issued: tuple[int, ...]
    """Year, month and day, as far as they are known."""
    language: str
    url: str
    captured: date
    archive: str
    link: str
    publisher: str = ""
    """Empty when it is unknown, or is the site itself."""
    pinpoint: str = ""
    """The fragment that is cited, without its `#`."""
    quote: str = ""
    route: str = ""
    """The fragment by which a single-page site chose the page. A pinpoint follows it, and never replaces it."""

    @property
    def page_url(self) -> str:
        """The original address, without any pinpoint."""
        return "#".join(filter(None, [self.url.partition("#")[0], self.route]))

    @property
    def cited_url(self) -> str:
        """The original address, with the pinpoint."""
        names_page = self.route and (is_route(self.pinpoint) or unquote(self.pinpoint) == unquote(self.route))
        url = f"{self.page_url}#{self.pinpoint}" if self.pinpoint and not names_page else self.url
        return one_line(url).replace(" ", "%20")

    @property
    def cited_link(self) -> str:
        """The permanent link as a citation prints it: with the pinpoint, but not the quotation, which may be long."""
        return self._link_with(at=self.pinpoint)

    @property
    def passage_link(self) -> str:
        """The permanent link that opens at the pinpoint, with the quotation marked."""
        return self._link_with(at=self.pinpoint, quote=self.quote)

    def is_by(self, name: str) -> bool:
        """Tell whether this name, such as the site's, is the only author."""
        return [author.direct for author in self.authors] == [name]

    def _link_with(self, **parameters: str) -> str:
        query = urlencode({name: value for name, value in parameters.items() if value})
        return f"{self.link}?{query}" if query else self.link

    @property
    def issued_iso(self) -> str:
        return "-".join(f"{part:02}" for part in self.issued)


@dataclass(frozen=True, slots=True)
class Correction:
    """What an author says of a page in their own citation. An empty field leaves the record's value."""

    title: str = ""
    authors: str = ""
    """One name a line. `Novak, Ana` settles a person's surname, `{Name}` is a body, and `-` is nobody."""
    issued: str = ""
    """A year, month or day in ISO 8601; `-` is no date."""


def work_of(link: Link, record: Sequence[Statement], correction: Correction | None = None) -> CitedWork:
    return works_of([(link, record, correction)])[0]


def works_of(cited: Sequence[tuple[Link, Sequence[Statement], Correction | None]]) -> list[CitedWork]:
    """Return the works of many links, with a fixed number of queries."""
    of_sites = approved_records_around(link.url for link, _record, _correction in cited)
    routes = _routes_of([link for link, _record, _correction in cited if "#" in link.url])
    works = (_work(link, record, of_sites[link.url], correction or Correction()) for link, record, correction in cited)
    return [replace(work, route=routes.get(work.code, "")) for work in works]


def _routes_of(links: Sequence[Link]) -> dict[str, str]:
    """Return, by code, the links' fragments that have the form of a route, or that proved to be one in a browser."""
    pages = Capture.objects.filter(id__in=[link.capture_id for link in links])
    proven = {page.id for page in pages if page.route}
    fragments = ((link, route_in(link.url.partition("#")[2])) for link in links)
    return {link.code: fragment for link, fragment in fragments if is_route(fragment) or link.capture_id in proven}


def _work(link: Link, record: Sequence[Statement], of_site: Sequence[Statement], correction: Correction) -> CitedWork:
    def first(element: Element, statements: Sequence[Statement] = record) -> str:
        return one_line(next(iter(values_of(statements, element)), ""))

    language = first(Element.LANGUAGE)
    publisher = first(Element.PUBLISHER) or first(Element.PUBLISHER, of_site)
    site = first(Element.TITLE, of_site) or publisher or readable_host(site_of(link.url))
    if correction.authors.strip():
        lines = [line for line in map(one_line, correction.authors.splitlines()) if line.strip("{}-–— ")]
        authors = [_typed_name(line, language) for line in lines[:MAX_AUTHORS]]
    else:
        creators = filter(None, map(one_line, values_of(record, Element.CREATOR)[:MAX_AUTHORS]))
        authors = [parse_name(name, language, (site, publisher)) for name in creators]
    return CitedWork(
        code=link.code,
        title=one_line(correction.title) or one_line(link.title or title_of(record)) or link.url,
        authors=tuple(dict.fromkeys(authors)),
        site=site,
        issued=_date_parts(correction.issued or first(Element.DATE)),
        language=language,
        url=link.url,
        captured=(link.captured_at or link.created_at).date(),
        archive=settings.HRAMBA_NAME,
        link=link.address,
        publisher="" if publisher == site else publisher,
    )


def _typed_name(line: str, language: str) -> AuthorName:
    if line.startswith("{") and line.endswith("}"):
        return body(line.strip("{} "))
    return parse_name(line, language)


def _date_parts(text: str) -> tuple[int, ...]:
    found = re.match(r"(?!0000)(\d{4})(?:-(0[1-9]|1[0-2])(?:-(0[1-9]|[12]\d|3[01]))?)?", text, re.ASCII)
    return tuple(int(part) for part in found.groups() if part) if found else ()
