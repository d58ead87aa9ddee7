"""The values that a template has found in every capture of its pages, as rows and as series over time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from ingest.access import Policy
from ingest.archive.lookup import of_page_at
from ingest.describe.extraction.results import ExtractedValue, Extraction, ValueKind, Violation
from ingest.describe.extraction.templates import Template, ValueType
from ingest.describe.extraction.vocabularies import DCTERMS
from ingest.text.analysis import fold
from ingest.warc.timestamps import timestamp_of
from ingest.warc.urls import address_of

NUMERIC = (ValueKind.NUMBER, ValueKind.MONEY)
CAPTURES_IN_A_CHART = 2_000

Captured = tuple[str, datetime, Any]
"""An address, a time and a stored extraction."""


@dataclass(frozen=True, slots=True)
class TrackedRow:
    """The values of a page, or of one repeated item on it, in one capture."""

    url: str
    time: datetime
    cells: dict[str, list[ExtractedValue]]
    breaches: Sequence[Violation] = ()
    """The capture's violations, in its first row only."""
    is_page: bool = True

    @property
    def timestamp(self) -> str:
        return timestamp_of(self.time)

    @property
    def label(self) -> str:
        texts = (value.text for values in self.cells.values() for value in values if value.kind is ValueKind.TEXT)
        return next(texts, address_of(self.url))

    def as_json(self) -> dict[str, Any]:
        values = {name: [_plain(value) for value in values] for name, values in self.cells.items()}
        violations = [violation.message for violation in self.breaches]
        return {"url": self.url, "timestamp": self.timestamp, "values": values, "breaches": violations}


def columns_of(template: Template) -> dict[str, ValueType | None]:
    """Return the type of each value that the template extracts, by name."""
    columns: dict[str, ValueType | None] = {}
    for description in template.descriptions:
        for statement in description.statements:
            if statement.locations:
                columns[statement.name] = columns.get(statement.name) or statement.reading
    return columns


def tracked_captures(template: str, policy: Policy, address: str = "") -> QuerySet[Any, Captured]:
    """Return the readable captures that the template was applied to, the newest first."""
    captures = policy.captures(readable=True).filter(document__findings__template=template)
    if address.strip():
        captures = of_page_at(address, captures, "document__resource")
    return captures.order_by("-time", "key", "id").values_list("url", "time", "document__findings__extraction")


def rows_of(captures: Iterable[Captured], words: str = "") -> Iterator[TrackedRow]:
    """Yield the captures' rows, or only the rows that contain all of `words`."""
    wanted = fold(words).split()
    for url, time, stored in captures:
        extraction = Extraction.from_stored(stored)
        own, things = _cells(extraction.values), list(_things(extraction.values))
        page = [(own, True)] if own or not things else []
        violations = extraction.breaches
        for cells, is_page in [*page, *((_cells(thing.values), False) for thing in things)]:
            text = fold(" ".join(value.text for values in cells.values() for value in values)) if wanted else ""
            if all(word in text for word in wanted):
                yield TrackedRow(url, time, cells, violations, is_page)
                violations = []


def table_of(
    columns: dict[str, ValueType | None], rows: Iterable[TrackedRow]
) -> tuple[list[str], Iterator[list[object]]]:
    """Return a spreadsheet's header and rows. A number has its own cell, with its currency in the next."""
    header = ["url", "time"]
    for name, value_type in columns.items():
        header += [name, f"{name} currency"] if value_type is ValueType.MONEY else [name]

    def line(row: TrackedRow) -> list[object]:
        cells: list[object] = [row.url, f"{row.time:%Y-%m-%d %H:%M:%S}"]
        for name, value_type in columns.items():
            values = row.cells.get(name, [])
            is_number = len(values) == 1 and values[0].kind in NUMERIC
            cells.append(Decimal(values[0].text) if is_number else " | ".join(value.text for value in values))
            if value_type is ValueType.MONEY:
                cells.append(" | ".join(value.currency for value in values))
        return [*cells, " ".join(violation.message for violation in row.breaches)]

    return [*header, "breaches"], map(line, rows)


@dataclass(frozen=True, slots=True)
class TimeSeries:
    """The value of one page or item over time."""

    label: str
    points: list[tuple[TrackedRow, Decimal]]


def time_series_of(rows: Iterable[TrackedRow], column: str) -> tuple[list[TimeSeries], str]:
    """Return a column's series, the longest first, and their currency. One axis fits only the commonest."""
    numbers = [(row, value) for row in rows for value in row.cells.get(column, [])[:1] if value.kind in NUMERIC]
    currency = next(iter(Counter(value.currency for _row, value in numbers).most_common(1)), ("", 0))[0]
    all_series: dict[tuple[str, str], TimeSeries] = {}
    for row, value in numbers:
        if value.currency == currency:
            # A page stays the same thing when its name changes. A listed thing has only its name to be known by.
            key = (address_of(row.url), "" if row.is_page else row.label)
            points = all_series.setdefault(key, TimeSeries(row.label, [])).points
            if not points or points[-1][0].time != row.time:
                points.append((row, Decimal(value.text)))
    return sorted(all_series.values(), key=lambda series: (-len(series.points), series.label)), currency


def _cells(values: Iterable[ExtractedValue]) -> dict[str, list[ExtractedValue]]:
    cells: dict[str, list[ExtractedValue]] = {}
    for value in values:
        if value.kind is not ValueKind.THING or value.property_uri != f"{DCTERMS}hasPart":
            cells.setdefault(value.name, []).append(value)
    return cells


def _things(values: Iterable[ExtractedValue]) -> Iterator[ExtractedValue]:
    for value in values:
        if value.kind is ValueKind.THING:
            yield value
            yield from _things(value.values)


def _plain(value: ExtractedValue) -> object:
    if value.kind is ValueKind.MONEY:
        return {"amount": float(value.text), "currency": value.currency}
    return float(value.text) if value.kind is ValueKind.NUMBER else value.text
