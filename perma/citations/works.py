"""What a citation says of a page, from its link, its record and its site's approved record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import urldefrag, urlencode

from django.conf import settings

from ingest.describe.records.site_records import approved_record_around
from ingest.metadata.statements import Element, Statement, title_of, values_of
from ingest.warc.urls import readable_host, site_of
from perma.models import Link

MAX_AUTHORS = 20
ORGANISATION_WORDS = re.compile(
    r"\b(ministr\w+|vlad\w+|urad|občin\w+|univerz\w+|fakultet\w+|in[sš]titut\w*|zavod\w*|društv\w+|knjižnic\w+|muzej\w*"
    r"|gledališč\w+|agenci\w+|zveza|zbor|svet|sodišče|uredništvo|republik\w+|slovenij\w+|center|centre|šola|radio"
    r"|university|library|museum|ministry|department|agency|association|society|council|foundation|office|staff|team"
    r"|editors?|news|press|times|media|group|nations|commission|inc|ltd|gmbh|the|of|for|za|in|and|d\.\s?o\.\s?o)\b",
    re.IGNORECASE,
)
"""Words that mark a name as an organisation's. The list is model-written."""
PARTICLES = {"van", "von", "de", "del", "della", "di", "da", "der", "den", "la", "le"}
ACADEMIC_TITLES = re.compile(r"^((dr|mag|prof|doc|izr|red|ddr)\.\s*)+", re.IGNORECASE)
TWO_SURNAMES = ("sl", "hr", "es")
"""Languages in which the middle of three names is more often a surname than a given name."""


@dataclass(frozen=True, slots=True)
class AuthorName:
    family: str
    """A surname, or an organisation's whole name."""
    given: str = ""

    @property
    def direct(self) -> str:
        return f"{self.given} {self.family}".strip()

    @property
    def inverted(self) -> str:
        return f"{self.family}, {self.given}" if self.given else self.family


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

    @property
    def cited_url(self) -> str:
        """The original address, with the pinpoint."""
        return f"{urldefrag(self.url).url}#{self.pinpoint}" if self.pinpoint else self.url

    @property
    def cited_link(self) -> str:
        """The permanent link as a citation prints it: with the pinpoint, but not the quotation, which may be long."""
        return self._link_with(at=self.pinpoint)

    @property
    def passage_link(self) -> str:
        """The permanent link that opens at the pinpoint, with the quotation marked."""
        return self._link_with(at=self.pinpoint, quote=self.quote)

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
    """One name a line. `Novak, Ana` is a person and `{Name}` a body, whatever they look like; `-` is nobody."""
    issued: str = ""
    """A year, month or day in ISO 8601; `-` is no date."""


def work_of(link: Link, record: Sequence[Statement], correction: Correction | None = None) -> CitedWork:
    def first(element: Element, statements: Sequence[Statement] = record) -> str:
        return " ".join(next(iter(values_of(statements, element)), "").split())

    of_site, language = approved_record_around(link.url), first(Element.LANGUAGE)
    publisher = first(Element.PUBLISHER) or first(Element.PUBLISHER, of_site)
    site = first(Element.TITLE, of_site) or publisher or readable_host(site_of(link.url))
    correction = correction or Correction()
    typed = [line.strip(" {}") for line in correction.authors.splitlines() if line.strip(" {}-")]
    creators = (typed if correction.authors else values_of(record, Element.CREATOR))[:MAX_AUTHORS]
    authors = (AuthorName(name) if name in (site, publisher) else read_name(name, language) for name in creators)
    issued = re.match(r"(\d{4})(?:-(0[1-9]|1[0-2])(?:-(\d\d))?)?", correction.issued or first(Element.DATE), re.ASCII)
    return CitedWork(
        code=link.code,
        title=" ".join((correction.title or link.title or title_of(record) or link.url).split()),
        authors=tuple(dict.fromkeys(authors)),
        site=site,
        issued=tuple(int(part) for part in issued.groups() if part) if issued else (),
        language=language,
        url=link.url,
        captured=(link.captured_at or link.created_at).date(),
        archive=settings.HRAMBA_NAME,
        link=link.address,
        publisher="" if publisher == site else publisher,
    )


def read_name(text: str, language: str) -> AuthorName:
    """Split a person's name. A name that may be an organisation's stays whole, which is the smaller mistake."""
    text = " ".join(text.split())
    name = ACADEMIC_TITLES.sub("", text)
    words = name.replace(",", " ").split()
    if not 2 <= len(words) <= 4 or ORGANISATION_WORDS.search(name) or not all(map(_is_name_part, words)):
        return AuthorName(text)
    if "," in name:
        family, _comma, given = name.partition(",")
        if all(map(_could_be_whole, (family, given))):  # "Ana Novak, Bor Kos" is a byline of two.
            return AuthorName(text)
        return AuthorName(family.strip(), given.strip())
    cut = next((at for at, word in enumerate(words[1:], 1) if word in PARTICLES), len(words) - 1)
    if language[:2] in TWO_SURNAMES and not words[1].endswith("."):
        cut = 1
    # Bylines of initials alone, such as "M. K.", are common in Slovene news.
    return AuthorName(text) if words[-1].endswith(".") else AuthorName(" ".join(words[cut:]), " ".join(words[:cut]))


def _could_be_whole(part: str) -> bool:
    return sum(word not in PARTICLES and not word.endswith(".") for word in part.split()) > 1


def _is_name_part(word: str) -> bool:
    letters = re.sub(r"[-.'’]", "", word)
    return word in PARTICLES or (letters.isalpha() and word[0].isupper() and ("." in word or not letters.isupper()))
