"""The result of applying a template to a page: the values, and the violations of its constraints."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from django.utils.translation import gettext_lazy

from ingest.describe.extraction.vocabularies import ELEMENTS
from ingest.metadata.statements import Element, Source, Statement, without_repeats

VERSION = 1


class ValueKind(StrEnum):
    TEXT = "text"
    URI = "uri"
    DATE = "date"
    NUMBER = "number"
    MONEY = "money"
    THING = "thing"


MESSAGES = {
    "too-few": gettext_lazy("%(name)s: found %(count)s, but minOccurs is %(limit)s."),
    "too-many": gettext_lazy("%(name)s: found %(count)s, but maxOccurs is %(limit)s."),
    "cut": gettext_lazy("%(name)s: found %(count)s, of which only the first %(limit)s are kept."),
    "long": gettext_lazy("%(name)s: a value was cut at %(limit)s characters."),
    "not-date": gettext_lazy("%(name)s: “%(text)s” cannot be read as a date."),
    "not-number": gettext_lazy("%(name)s: “%(text)s” cannot be read as a number."),
    "several-numbers": gettext_lazy("%(name)s: “%(text)s” holds several numbers. Point the location at one."),
    "no-currency": gettext_lazy("%(name)s: “%(text)s” names no currency."),
    "not-uri": gettext_lazy("%(name)s: “%(text)s” is not an address."),
    "not-allowed": gettext_lazy("%(name)s: “%(text)s” is not among the allowed values: %(limit)s."),
    "datatype": gettext_lazy("%(name)s: “%(text)s” is not of the datatype %(limit)s."),
    "language": gettext_lazy("%(name)s: the page’s language is %(text)s, but the template allows %(limit)s."),
    "failed": gettext_lazy("The page could not be read: %(text)s"),
}


@dataclass(frozen=True, slots=True)
class Violation:
    """A constraint that a page breaks. It is stored in parts, so that the message can be translated when shown."""

    kind: str
    name: str = ""
    text: str = ""
    count: int = 0
    limit: str = ""

    @property
    def message(self) -> str:
        return MESSAGES[self.kind] % asdict(self)


@dataclass(frozen=True, slots=True)
class ExtractedValue:
    property_uri: str
    name: str
    kind: ValueKind
    text: str
    """Normalised: a date is in W3CDTF, and a number has a decimal point."""
    currency: str = ""
    datatype: str = ""
    language: str = ""
    classes: tuple[str, ...] = ()
    values: tuple["ExtractedValue", ...] = ()
    """The nested values of a `THING`, whose text is that of its first value."""

    def as_json(self) -> dict[str, Any]:
        short = {"currency": self.currency, "datatype": self.datatype, "language": self.language}
        nested = {"classes": list(self.classes), "values": [value.as_json() for value in self.values]}
        always = {"property": self.property_uri, "name": self.name, "kind": self.kind.value, "text": self.text}
        return always | {key: value for key, value in (short | nested).items() if value}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "ExtractedValue":
        return cls(
            stored["property"],
            stored["name"],
            ValueKind(stored["kind"]),
            stored["text"],
            stored.get("currency", ""),
            stored.get("datatype", ""),
            stored.get("language", ""),
            tuple(stored.get("classes", ())),
            tuple(map(cls.from_json, stored.get("values", ()))),
        )


@dataclass(frozen=True, slots=True)
class Extraction:
    values: list[ExtractedValue] = field(default_factory=list)
    breaches: list[Violation] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    """The RDF classes that the template gives the page."""

    def statements(self) -> list[Statement]:
        """Return the Dublin Core statements that go into the page's record."""
        found = []
        for value in self.values:
            element = ELEMENTS.get(value.property_uri)
            # An unreadable date is reported as a violation, and a listed product is a part but not a related resource.
            if element is Element.DATE and value.kind is not ValueKind.DATE:
                continue
            if element and value.text and not (value.kind is ValueKind.THING and element is Element.RELATION):
                found.append(Statement(element, f"{value.text} {value.currency}".strip(), Source.TEMPLATE))
        return without_repeats(found)

    def as_json(self) -> dict[str, Any]:
        violations = [asdict(violation) | {"message": violation.message} for violation in self.breaches]
        return {"values": [value.as_json() for value in self.values], "breaches": violations, "classes": self.classes}

    def stored(self) -> dict[str, Any]:
        return self.as_json() | {"version": VERSION, "breaches": [asdict(violation) for violation in self.breaches]}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Extraction":
        values = [ExtractedValue.from_json(value) for value in stored["values"]]
        return cls(values, [Violation(**violation) for violation in stored["breaches"]], stored["classes"])
