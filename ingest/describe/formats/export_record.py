"""A record with all that a format may say about it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from django.utils import timezone

from ingest.metadata.statements import UDC, Element, Source, Statement, by_element, to_json
from ingest.metadata.strings import tidy

NO_ADDRESS = "http://page.invalid/"
"""Stands for a page without an address while its markup is read."""


@dataclass(slots=True)
class ExportRecord:
    url: str
    statements: list[Statement]
    id: str = ""
    """The resource's; empty for a page that is not in the archive."""
    is_site: bool = False
    approved: bool = False
    number: str = ""
    changed_at: datetime = field(default_factory=timezone.now)
    captured_at: datetime | None = None
    address: str = ""
    """The record's own."""
    archived_at: str = ""
    """The address of the archived copy: a permanent link, a capture or a timeline."""
    triples: bytes = b""
    """What else is known of the page, as N-Triples."""

    def __post_init__(self) -> None:
        # XML and MARC cannot hold control characters, whoever put them in a value.
        decided = (one for one in self.statements if one.source is not Source.CLASSIFIER)
        tidied = (one if (value := tidy(one.value)) == one.value else replace(one, value=value) for one in decided)
        self.statements = [one for one in tidied if one.value]
        self.url = tidy(self.url)

    def having(self, element: Element) -> list[Statement]:
        """Without the UDC, which formats give a place of its own."""
        return [one for one in self.statements if one.element is element and one.scheme != UDC]

    def values(self, element: Element) -> list[str]:
        return [one.value for one in self.having(element)]

    def first(self, element: Element) -> str:
        return next(iter(self.values(element)), "")

    @property
    def classes(self) -> list[Statement]:
        return [one for one in self.statements if one.scheme == UDC]

    @property
    def year(self) -> str:
        year = self.first(Element.DATE)[:4]
        return year if len(year) == 4 and year.isascii() and year.isdecimal() else ""

    def as_json(self) -> dict[str, Any]:
        values = {"dc": by_element(self.statements), "statements": to_json(self.statements)}
        if not self.id:
            return values
        identity = {"id": self.id, "kind": "site" if self.is_site else "page", "url": self.url}
        return identity | {"approved": self.approved, "number": self.number, "archived_at": self.archived_at} | values
