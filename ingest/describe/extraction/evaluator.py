"""The evaluator that applies a template to a page."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from pyoxigraph import Literal, NamedNode

from ingest.describe.extraction import selectors
from ingest.describe.extraction.amounts import amounts_in, currency_of
from ingest.describe.extraction.locations import LocationContext, texts_at
from ingest.describe.extraction.markup import PageMarkup
from ingest.describe.extraction.page_graph import markup_triples
from ingest.describe.extraction.results import ExtractedValue, Extraction, ValueKind, Violation
from ingest.describe.extraction.templates import (
    DescriptionTemplate,
    Location,
    LocationFormat,
    StatementTemplate,
    Template,
    ValueType,
)
from ingest.describe.extraction.validation import datatype_of, occurrence_violations, value_violations
from ingest.describe.extraction.vocabularies import DCTERMS, ELEMENTS, XSD, as_iri, local_name
from ingest.metadata.dates import read_date
from ingest.metadata.draft import draft_record
from ingest.metadata.statements import Element, Statement, values_of
from ingest.text.pages import ParsedPage

T = TypeVar("T")
Ids = tuple[str, ...]

MAX_VALUES = 1_000
MAX_TEXT = 20_000
MAX_VIOLATIONS = 200
DATE_TYPES = (f"{XSD}date", f"{XSD}gYearMonth", f"{XSD}gYear", f"{XSD}dateTime")


def apply_template(template: Template, page: ParsedPage, markup: PageMarkup | None = None) -> Extraction:
    """Extract a page's values, reusing `markup` if given. Pass the template through `resolved` first."""
    return _Evaluator(template, page, markup or PageMarkup(page.html, page.url)).run()


class _Evaluator:
    def __init__(self, template: Template, page: ParsedPage, markup: PageMarkup) -> None:
        self.template, self.page, self.markup, self.language = template, page, markup, page.content.language
        self.by_id = {description.id: description for description in template.descriptions if description.id}
        self.violations: list[Violation] = []

    def run(self) -> Extraction:
        values: list[ExtractedValue] = []
        classes: list[str] = []
        context = LocationContext(self.markup)
        for description in self.template.standalone():
            if description.each:
                name = description.id or local_name(next(iter(description.classes), "dxl:each"))
                values += self._things(StatementTemplate(f"{DCTERMS}hasPart", name), description, context, ())
            else:
                values += self._values(description, context, (description.id,), "")
                classes += description.classes
        return Extraction(values, list(dict.fromkeys(self.violations))[:MAX_VIOLATIONS], classes)

    def _things(
        self, link: StatementTemplate, description: DescriptionTemplate, context: LocationContext, within: Ids
    ) -> list[ExtractedValue]:
        contexts = [context]
        if description.each:
            found = context.select(selectors.xpath(description.each))
            elements = [node for node in found if isinstance(getattr(node, "tag", None), str)]
            contexts = [LocationContext(self.markup, element) for element in elements]
        things = []
        for number, inner in enumerate(self._limited(contexts, link.name), 1):
            if values := self._values(description, inner, (*within, description.id), f"{link.name} {number}, "):
                thing = ExtractedValue(link.property_uri, link.name, ValueKind.THING, values[0].text)
                things.append(replace(thing, classes=description.classes, values=tuple(values)))
        if description.each:
            self.violations += occurrence_violations(link.name, len(things), description.least, description.most)
        return things

    def _values(
        self, description: DescriptionTemplate, context: LocationContext, within: Ids, place: str
    ) -> list[ExtractedValue]:
        values = []
        for statement in description.statements:
            name, nested = place + statement.name, self.by_id.get(statement.describes)
            if statement.locations:
                found = list(dict.fromkeys(self._located(statement, context, name)))
                values += found
            elif nested and nested.id not in within and any(inner.locations for inner in nested.statements):
                found = self._things(statement, nested, context, within)
                values += found
            else:
                found = [] if place else self._existing_values(statement)
            self.violations += occurrence_violations(name, len(found), statement.least, statement.most)
            if constraint := statement.constraint:
                for value in found:
                    self.violations += value_violations(replace(value, name=name), constraint, self.language)
        return values

    def _located(self, statement: StatementTemplate, context: LocationContext, name: str) -> Iterator[ExtractedValue]:
        is_date = ELEMENTS.get(statement.property_uri) is Element.DATE
        want = "uri" if statement.type == "nonliteral" else statement.reading or ("date" if is_date else "")
        found = ((location, texts_at(location, context, want=want)) for location in statement.locations)
        location, texts = next((pair for pair in found if pair[1]), (statement.locations[0], []))
        for text in self._limited(texts, name):
            if len(text) > MAX_TEXT:
                self.violations.append(Violation("long", name, limit=str(MAX_TEXT)))
            value = ExtractedValue(statement.property_uri, statement.name, ValueKind.TEXT, text[:MAX_TEXT])
            value, fault = self._parse(value, want, location, context)
            if fault:
                self.violations.append(Violation(fault, name, text[:200]))
            if constraint := statement.constraint:
                tagged = value.kind is ValueKind.TEXT and (constraint.tagged or constraint.languages)
                datatype = datatype_of(value.text, constraint.datatypes) or value.datatype
                value = replace(value, datatype=datatype, language=self.language if tagged else "")
            yield value

    def _parse(
        self, value: ExtractedValue, want: str, location: Location, context: LocationContext
    ) -> tuple[ExtractedValue, str]:
        """Parse a value as `want`. If that fails, return it as text, with the kind of violation."""
        if want == "uri":
            iri = as_iri(value.text, self.markup.base)
            if not iri or re.match("javascript:|data:", iri, re.IGNORECASE):
                return value, "not-uri"
            return replace(value, kind=ValueKind.URI, text=iri), ""
        if want == ValueType.DATE:
            if not (date := read_date(value.text, self.language)):
                return value, "not-date"
            return replace(value, kind=ValueKind.DATE, text=date, datatype=datatype_of(date, DATE_TYPES)), ""
        return self._amount(value, want == ValueType.MONEY, location, context) if want else (value, "")

    def _amount(
        self, value: ExtractedValue, is_money: bool, location: Location, context: LocationContext
    ) -> tuple[ExtractedValue, str]:
        amounts = amounts_in(value.text, "en" if _is_machine_readable(value.text, location, context) else self.language)
        if is_money:
            amounts = [amount for amount in amounts if amount.currency] or amounts
        if len(amounts) != 1:
            return value, "several-numbers" if amounts else "not-number"
        value = replace(value, kind=ValueKind.NUMBER, text=f"{amounts[0].number:f}", datatype=f"{XSD}decimal")
        if not is_money:
            return value, ""
        currency = amounts[0].currency or _declared_currency(location, context)
        return replace(value, kind=ValueKind.MONEY, currency=currency), "" if currency else "no-currency"

    def _existing_values(self, statement: StatementTemplate) -> list[ExtractedValue]:
        """Return the values for a statement without locations to check: the draft's, or else the markup's."""
        if element := ELEMENTS.get(statement.property_uri):
            texts = values_of(self._draft, element)
        else:
            texts = self._marked_up.get(statement.property_uri, [])
        return [ExtractedValue(statement.property_uri, statement.name, ValueKind.TEXT, text) for text in texts]

    @cached_property
    def _draft(self) -> list[Statement]:
        return draft_record(self.page)

    @cached_property
    def _marked_up(self) -> dict[str, list[str]]:
        texts: dict[str, list[str]] = {}
        for _subject, predicate, value in markup_triples(self.markup):
            texts.setdefault(predicate.value, []).append(value.value if isinstance(value, Literal | NamedNode) else "")
        return texts

    def _limited(self, found: list[T], name: str) -> list[T]:
        if len(found) > MAX_VALUES:
            self.violations.append(Violation("cut", name, count=len(found), limit=str(MAX_VALUES)))
        return found[:MAX_VALUES]


def _is_machine_readable(text: str, location: Location, context: LocationContext) -> bool:
    """Return whether a number comes from machine-readable markup, which has a decimal point in any language."""
    if not re.fullmatch(r"[0-9]+\.[0-9]+", text):
        return False
    if location.format in (LocationFormat.MICRODATA, LocationFormat.RDFA):
        return text in context.select(selectors.xpath("//*[@itemprop or @property]/@content"))
    return location.format in (LocationFormat.JSON_LD, LocationFormat.META)


def _declared_currency(location: Location, context: LocationContext) -> str:
    """Return the currency that the markup gives in a property beside the price."""
    beside = re.sub(r"(price|lowPrice|highPrice)$", "priceCurrency", re.sub(r":amount$", ":currency", location.path))
    if location.format in (LocationFormat.XPATH, LocationFormat.CSS) or beside == location.path:
        return ""
    currencies = texts_at(Location(location.format, beside), context)
    return currency_of(currencies[0]) if len(currencies) == 1 else ""
