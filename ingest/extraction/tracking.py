"""The values that a template has found in every capture of its pages, as rows and as series over time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from ingest.archive.access import Policy
from ingest.archive.times import timestamp_of
from ingest.archive.urls import address_of, resource_id, typed_url
from ingest.extraction.results import Breach, Extraction, Kind, Value
from ingest.extraction.templates import Reading, Template
from ingest.extraction.vocabularies import DCTERMS
from ingest.text.analysis import fold

NUMERIC = (Kind.NUMBER, Kind.MONEY)
CAPTURES_IN_A_CHART = 2_000

Captured = tuple[str, datetime, Any]
"""An address, a time and a stored extraction."""


@dataclass(frozen=True, slots=True)
class Row:
    """A page, or one of its repeated things, at one time."""

    url: str
    time: datetime
    cells: dict[str, list[Value]]
    breaches: Sequence[Breach] = ()
    """A capture's breaches stand in its first row."""
    is_page: bool = True

    @property
    def timestamp(self) -> str:
        return timestamp_of(self.time)

    @property
    def label(self) -> str:
        texts = (value.text for values in self.cells.values() for value in values if value.kind is Kind.TEXT)
        return next(texts, address_of(self.url))

    def as_json(self) -> dict[str, Any]:
        values = {name: [_plain(value) for value in values] for name, values in self.cells.items()}
        breaches = [breach.message for breach in self.breaches]
        return {"url": self.url, "timestamp": self.timestamp, "values": values, "breaches": breaches}


def columns_of(template: Template) -> dict[str, Reading | None]:
    """The names of the values, each with how it is read."""
    columns: dict[str, Reading | None] = {}
    for description in template.descriptions:
        for statement in description.statements:
            if statement.locations:
                columns[statement.name] = columns.get(statement.name) or statement.reading
    return columns


def captured(template: str, policy: Policy, address: str = "") -> QuerySet[Any, Captured]:
    """The newest first."""
    captures = policy.captures(readable=True).filter(document__findings__template=template)
    if address.strip():
        captures = captures.filter(document__resource_id=resource_id(typed_url(address)))
    return captures.order_by("-time", "key", "id").values_list("url", "time", "document__findings__extraction")


def rows_of(captures: Iterable[Captured], words: str = "") -> Iterator[Row]:
    """Those that hold all the words, if any are given."""
    wanted = fold(words).split()
    for url, time, stored in captures:
        extraction = Extraction.from_stored(stored)
        own, things = _cells(extraction.values), list(_things(extraction.values))
        breaches = extraction.breaches
        for cells, is_page in [
            *[(own, True)] * bool(own or not things),
            *((_cells(one.values), False) for one in things),
        ]:
            text = fold(" ".join(value.text for values in cells.values() for value in values)) if wanted else ""
            if all(word in text for word in wanted):
                yield Row(url, time, cells, breaches, is_page)
                breaches = []


def table_of(columns: dict[str, Reading | None], rows: Iterable[Row]) -> tuple[list[str], Iterator[list[object]]]:
    """For a spreadsheet: a number stands alone in its cell, with its currency in the next."""
    header = ["url", "time"]
    for name, reading in columns.items():
        header += [name, f"{name} currency"] if reading is Reading.MONEY else [name]

    def line(row: Row) -> list[object]:
        cells: list[object] = [row.url, f"{row.time:%Y-%m-%d %H:%M:%S}"]
        for name, reading in columns.items():
            values = row.cells.get(name, [])
            is_number = len(values) == 1 and values[0].kind in NUMERIC
            cells.append(Decimal(values[0].text) if is_number else " | ".join(value.text for value in values))
            if reading is Reading.MONEY:
                cells.append(" | ".join(value.currency for value in values))
        return [*cells, " ".join(breach.message for breach in row.breaches)]

    return [*header, "breaches"], map(line, rows)


@dataclass(frozen=True, slots=True)
class Course:
    """One thing's value over time."""

    label: str
    points: list[tuple[Row, Decimal]]


def courses_of(rows: Iterable[Row], column: str) -> tuple[list[Course], str]:
    """The longest first, and their currency: sums in any other are left out, since one axis cannot hold both."""
    numbers = [(row, value) for row in rows for value in row.cells.get(column, [])[:1] if value.kind in NUMERIC]
    currency = next(iter(Counter(value.currency for _row, value in numbers).most_common(1)), ("", 0))[0]
    courses: dict[tuple[str, str], Course] = {}
    for row, value in numbers:
        if value.currency == currency:
            # A page stays the same thing when its name changes. A listed thing has only its name to be known by.
            key = (address_of(row.url), "" if row.is_page else row.label)
            points = courses.setdefault(key, Course(row.label, [])).points
            if not points or points[-1][0].time != row.time:
                points.append((row, Decimal(value.text)))
    return sorted(courses.values(), key=lambda course: (-len(course.points), course.label)), currency


def _cells(values: Iterable[Value]) -> dict[str, list[Value]]:
    cells: dict[str, list[Value]] = {}
    for value in values:
        if value.kind is not Kind.THING or value.property_uri != f"{DCTERMS}hasPart":
            cells.setdefault(value.name, []).append(value)
    return cells


def _things(values: Iterable[Value]) -> Iterator[Value]:
    for value in values:
        if value.kind is Kind.THING:
            yield value
            yield from _things(value.values)


def _plain(value: Value) -> object:
    if value.kind is Kind.MONEY:
        return {"amount": float(value.text), "currency": value.currency}
    return float(value.text) if value.kind is Kind.NUMBER else value.text
