"""A record with everything that the export formats need."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from django.utils import timezone

from ingest.metadata.statements import UDC, Element, Source, Statement, by_element, to_json
from ingest.metadata.strings import tidy

NO_ADDRESS = "http://page.invalid/"
"""The placeholder URL of a page that has none, used while its markup is read."""


@dataclass(slots=True)
class ExportRecord:
    url: str
    statements: list[Statement]
    id: str = ""
    """The resource's id; empty for a page that is not in the archive."""
    is_site: bool = False
    approved: bool = False
    number: str = ""
    changed_at: datetime = field(default_factory=timezone.now)
    captured_at: datetime | None = None
    address: str = ""
    """The URL of the record itself."""
    archived_at: str = ""
    """The address of the archived copy: a permanent link, a capture or a timeline."""
    triples: bytes = b""
    """What else is known of the page, as N-Triples."""

    def __post_init__(self) -> None:
        # XML and MARC cannot hold control characters, whoever put them in a value.
        decided = (statement for statement in self.statements if statement.source is not Source.CLASSIFIER)
        self.statements = [replace(statement, value=value) for statement in decided if (value := tidy(statement.value))]
        self.url = tidy(self.url)

    def having(self, element: Element) -> list[Statement]:
        """Return an element's statements, except UDC classes, which the formats write separately."""
        return [statement for statement in self.statements if statement.element is element and statement.scheme != UDC]

    def values(self, element: Element) -> list[str]:
        return [statement.value for statement in self.having(element)]

    def first(self, element: Element) -> str:
        return next(iter(self.values(element)), "")

    @property
    def classes(self) -> list[Statement]:
        return [statement for statement in self.statements if statement.scheme == UDC]

    @property
    def year(self) -> str:
        year = self.first(Element.DATE)[:4]
        return year if len(year) == 4 and year.isascii() and year.isdecimal() else ""

    @property
    def last_year(self) -> str:
        """The year in which a range of dates ends; empty for a single date."""
        year = self.first(Element.DATE).partition("/")[2][:4]
        is_year = len(year) == 4 and year.isascii() and year.isdecimal()
        return year if self.year and is_year and (self.is_site or year != self.year) else ""

    @property
    def years(self) -> str:
        """The date of publication as a catalogue writes it: 2018, 2018-2019, or 2018- for a site that goes on."""
        return f"{self.year}-{self.last_year}" if self.last_year or (self.is_site and self.year) else self.year

    def as_json(self) -> dict[str, Any]:
        values = {"dc": by_element(self.statements), "statements": to_json(self.statements)}
        if not self.id:
            return values
        identity = {"id": self.id, "kind": "site" if self.is_site else "page", "url": self.url}
        return identity | {"approved": self.approved, "number": self.number, "archived_at": self.archived_at} | values
