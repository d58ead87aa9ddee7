"""One value of a record, and the form in which it is stored."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import pgettext_lazy

UDC = "UDC"
"""The scheme of a subject that is a UDC notation."""
INTERNAL, EXTERNAL = "internal", "external"
"""The schemes of a relation that is one of the page's links."""
DCMI_TYPES = (
    "Collection", "Dataset", "Event", "Image", "InteractiveResource", "MovingImage", "PhysicalObject", "Service",
    "Software", "Sound", "StillImage", "Text",
)  # fmt: skip


class Element(TextChoices):
    """The fifteen elements of Dublin Core."""

    TITLE = "title", pgettext_lazy("element", "Title")
    CREATOR = "creator", pgettext_lazy("element", "Creator")
    SUBJECT = "subject", pgettext_lazy("element", "Subject")
    DESCRIPTION = "description", pgettext_lazy("element", "Description")
    PUBLISHER = "publisher", pgettext_lazy("element", "Publisher")
    CONTRIBUTOR = "contributor", pgettext_lazy("element", "Contributor")
    DATE = "date", pgettext_lazy("element", "Date")
    TYPE = "type", pgettext_lazy("element", "Type")
    FORMAT = "format", pgettext_lazy("element", "Format")
    IDENTIFIER = "identifier", pgettext_lazy("element", "Identifier")
    SOURCE = "source", pgettext_lazy("element", "Source")
    LANGUAGE = "language", pgettext_lazy("element", "Language")
    RELATION = "relation", pgettext_lazy("element", "Relation")
    COVERAGE = "coverage", pgettext_lazy("element", "Coverage")
    RIGHTS = "rights", pgettext_lazy("element", "Rights")


class Source(TextChoices):
    """Where a value came from, the most trusted first."""

    LIBRARIAN = "librarian", pgettext_lazy("source", "librarian")
    TEMPLATE = "template", pgettext_lazy("source", "site’s template")
    DUBLIN_CORE = "dublin-core", pgettext_lazy("source", "Dublin Core tag")
    CITATION = "citation", pgettext_lazy("source", "citation tag")
    JSON_LD = "json-ld", "JSON-LD"
    MICRODATA = "microdata", "Microdata"
    RDFA = "rdfa", "RDFa"
    MICROFORMATS = "microformats", "Microformats"
    OPEN_GRAPH = "open-graph", "Open Graph"
    META = "meta", pgettext_lazy("source", "meta tag")
    TEXT = "text", pgettext_lazy("source", "visible text")
    PROPERTIES = "properties", pgettext_lazy("source", "file’s properties")
    ADDRESS = "address", pgettext_lazy("source", "address")
    CAPTURE = "capture", pgettext_lazy("source", "capture")
    CATALOGUE = "catalogue", pgettext_lazy("source", "outside collection")
    PAGES = "pages", pgettext_lazy("source", "site’s pages")
    LINKS = "links", pgettext_lazy("source", "link")
    WORDS = "words", pgettext_lazy("source", "characteristic words")
    CLASSIFIER = "classifier", pgettext_lazy("source", "suggested class")


# Calling an enum costs ten times as much as a dictionary, and indexing reads every stored statement.
_ELEMENTS = {element.value: element for element in Element}
_SOURCES = {source.value: source for source in Source}
_PLACES = {element: place for place, element in enumerate(Element)}
_STORED_NAMES: dict[Element | Source, str] = {choice: choice.value for choice in (*Element, *Source)}


@dataclass(frozen=True, slots=True)
class Statement:
    """One Dublin Core value and where it came from."""

    element: Element
    value: str
    source: Source
    scheme: str = ""
    uri: str = ""
    """The value's entry in an authority file."""
    edition: str = ""
    """The scheme's edition."""

    def as_json(self) -> dict[str, str]:
        stored = {"element": _STORED_NAMES[self.element], "value": self.value, "source": _STORED_NAMES[self.source]}
        if self.scheme:
            stored["scheme"] = self.scheme
        if self.uri:
            stored["uri"] = self.uri
        if self.edition:
            stored["edition"] = self.edition
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, str]) -> "Statement":
        element, source = _ELEMENTS[stored["element"]], _SOURCES[stored["source"]]
        scheme, uri, edition = stored.get("scheme", ""), stored.get("uri", ""), stored.get("edition", "")
        return cls(element, stored["value"], source, scheme, uri, edition)


def to_json(statements: Iterable[Statement]) -> list[dict[str, str]]:
    return [statement.as_json() for statement in statements]


def from_json(stored: Iterable[Mapping[str, str]]) -> list[Statement]:
    return [Statement.from_json(fields) for fields in stored]


def values_of(statements: Iterable[Statement], element: Element) -> list[str]:
    return [statement.value for statement in statements if statement.element is element]


def title_of(statements: Iterable[Statement]) -> str:
    """Return the best title, or an empty string."""
    return next(iter(values_of(statements, Element.TITLE)), "")


def without_repeats(statements: Iterable[Statement]) -> list[Statement]:
    """Drop duplicates of an element and value, keeping the first."""
    kept: dict[tuple[Element, str], Statement] = {}
    for statement in statements:
        # Letter case tells addresses apart, but not words.
        value = statement.value if "://" in statement.value else statement.value.casefold()
        kept.setdefault((statement.element, value), statement)
    return list(kept.values())


def in_element_order(statements: Iterable[Statement]) -> list[Statement]:
    return sorted(statements, key=lambda statement: _PLACES[statement.element])


def by_element(statements: Iterable[Statement]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for statement in statements:
        values.setdefault(statement.element.value, []).append(statement.value)
    return values
