"""The form for the fifteen Dublin Core elements, shared by the generator and the review."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

from django.http import QueryDict

from ingest.describe.records.validation import check_count, typed_statement, typed_uri
from ingest.exceptions import Refusal
from ingest.metadata.statements import DCMI_TYPES, UDC, Element, Source, Statement, in_element_order
from ingest.metadata.strings import tidy

WITH_AUTHORITY = (Element.CREATOR, Element.SUBJECT, Element.PUBLISHER, Element.CONTRIBUTOR, Element.COVERAGE)
FIRST = (Element.TITLE, Element.CREATOR, Element.DATE, Element.PUBLISHER, Element.DESCRIPTION)
"""The elements that a librarian checks on every record, placed where they need no scrolling."""
ORDER = (*FIRST, *(element for element in Element if element not in FIRST))
MAX_UNFOLDED_RELATIONS = 2


@dataclass(frozen=True, slots=True)
class ValueRow:
    """One value in the form. It carries its initial state (`shown_as`), so that an unedited value keeps its source."""

    statement: Statement
    error: str = ""

    @property
    def shown_as(self) -> str:
        state = [self.statement.value, self.statement.source, self.statement.scheme, self.statement.edition]
        return "" if self.error else json.dumps(state, ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class ElementGroup:
    element: Element
    rows: list[ValueRow]

    @property
    def has_authority(self) -> bool:
        return self.element in WITH_AUTHORITY

    @property
    def is_folded(self) -> bool:
        return self.element is Element.RELATION and len(self.rows) > MAX_UNFOLDED_RELATIONS


@dataclass(frozen=True, slots=True)
class RecordForm:
    rows: list[ValueRow]
    types: tuple[str, ...] = DCMI_TYPES

    @classmethod
    def from_statements(cls, statements: Iterable[Statement]) -> "RecordForm":
        return cls([ValueRow(statement) for statement in statements if statement.scheme != UDC])

    @classmethod
    def from_post(cls, data: QueryDict) -> "RecordForm":
        rows = [
            _row(element, text, uri, shown)
            for element in Element
            for text, uri, shown in zip_longest(
                *(data.getlist(f"{element.value}{part}") for part in ("", "-uri", "-was")), fillvalue=""
            )
            if tidy(text)
        ]
        check_count(len(rows))
        return cls(rows)

    @property
    def groups(self) -> list[ElementGroup]:
        return [ElementGroup(key, [row for row in self.rows if row.statement.element is key]) for key in ORDER]

    @property
    def errors(self) -> list[ValueRow]:
        return [row for row in self.rows if row.error]

    @property
    def statements(self) -> Sequence[Statement]:
        return in_element_order(row.statement for row in self.rows)


def _row(element: Element, text: str, uri: str, shown: str) -> ValueRow:
    try:
        with suppress(ValueError, TypeError, RecursionError):
            value, source, scheme, edition = (tidy(str(part)) for part in json.loads(shown))
            if value == tidy(text):
                return ValueRow(Statement(element, value, Source(source), scheme[:20], typed_uri(uri), edition[:100]))
        return ValueRow(typed_statement(element, text, uri))
    except Refusal as refusal:
        return ValueRow(Statement(element, tidy(text), Source.LIBRARIAN, uri=tidy(uri)), str(refusal))
