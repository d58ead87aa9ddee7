"""A record with all that a format may say about it."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from django.utils import timezone

from ingest.metadata.statements import UDC, Element, Source, Statement
from ingest.metadata.strings import tidy


@dataclass(slots=True)
class Entry:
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

    def __post_init__(self) -> None:
        # XML and MARC cannot hold control characters, whoever put them in a value.
        tidied = (replace(one, value=tidy(one.value)) for one in self.statements if one.source is not Source.CLASSIFIER)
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
