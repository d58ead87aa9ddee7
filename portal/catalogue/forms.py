"""The form for the fifteen Dublin Core elements, shared by the generator and the review."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from django.http import QueryDict
from django.utils.translation import gettext as _

from classify.udc.notation import parse
from ingest.describe.records.validation import check_count, typed_statements, typed_uri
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
        # A refused value is checked again when it comes back, and a refused class is still a class.
        value = "" if self.error else self.statement.value
        state = [value, self.statement.source, self.statement.scheme, self.statement.edition]
        return json.dumps(state, ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class ElementGroup:
    element: Element
    rows: list[ValueRow]
    note: str = ""

    @property
    def has_authority(self) -> bool:
        return self.element in WITH_AUTHORITY or any(row.statement.uri for row in self.rows)

    @property
    def is_folded(self) -> bool:
        is_long = self.element is Element.RELATION and len(self.rows) > MAX_UNFOLDED_RELATIONS
        return is_long and not self.note and not any(row.error for row in self.rows)


@dataclass(frozen=True, slots=True)
class RecordForm:
    rows: list[ValueRow]
    notes: Mapping[str, str] = field(default_factory=dict)
    """What to say beside an element, by its name."""
    types: tuple[str, ...] = DCMI_TYPES

    @classmethod
    def from_statements(cls, statements: Iterable[Statement]) -> "RecordForm":
        return cls([ValueRow(statement) for statement in statements])

    @classmethod
    def from_post(cls, data: QueryDict) -> "RecordForm":
        rows = [
            row
            for element in Element
            for text, uri, shown in zip_longest(
                *(data.getlist(f"{element.value}{part}") for part in ("", "-uri", "-was")), fillvalue=""
            )
            if tidy(text)
            for row in _rows(element, text, uri, shown)
        ]
        return cls(rows)

    def check(self) -> None:
        """Refuse a form with too many values, or with a wrong one."""
        check_count(len(self.rows))
        if self.errors:
            raise Refusal(_("Correct the values that are marked."))

    @property
    def groups(self) -> list[ElementGroup]:
        return [
            ElementGroup(key, [row for row in self.rows if row.statement.element is key], self.notes.get(key.value, ""))
            for key in ORDER
        ]

    @property
    def errors(self) -> list[ValueRow]:
        return [row for row in self.rows if row.error]

    @property
    def statements(self) -> Sequence[Statement]:
        return in_element_order(row.statement for row in self.rows)


def _rows(element: Element, text: str, uri: str, shown: str) -> list[ValueRow]:
    typed = was = Statement(element, tidy(text), Source.LIBRARIAN, uri=tidy(uri))
    is_unedited = False
    with suppress(ValueError, TypeError, RecursionError):
        value, source, scheme, edition = (tidy(str(part)) for part in json.loads(shown))
        was = Statement(element, value, Source(source), scheme[:20], edition=edition[:100])
        is_unedited = value == typed.value
    if was.scheme == UDC:
        typed = replace(typed, scheme=UDC, edition=was.edition)
    try:
        if is_unedited:
            return [ValueRow(replace(was, uri=typed_uri(uri)))]
        if typed.scheme == UDC:
            return [ValueRow(replace(typed, value=parse(typed.value).text, uri=typed_uri(uri)))]
        return [ValueRow(statement) for statement in typed_statements(element, text, uri)]
    except Refusal as refusal:
        return [ValueRow(typed, str(refusal))]
