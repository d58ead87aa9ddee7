"""What a template says, and how one inherits from another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import TypeVar

from django.utils.translation import gettext as _

from ingest.describe.extraction.vocabularies import local_name
from ingest.exceptions import Refusal

MAX_ANCESTORS = 20


class LocationFormat(StrEnum):
    XPATH = "general_html"
    CSS = "css"
    RDFA = "rdfa"
    MICRODATA = "microdata"
    MICROFORMATS = "microformats"
    JSON_LD = "jsonld"
    META = "meta"


class ValueType(StrEnum):
    DATE = "date"
    NUMBER = "number"
    MONEY = "money"


@dataclass(frozen=True, slots=True)
class Location:
    format: LocationFormat
    path: str


@dataclass(frozen=True, slots=True)
class Constraint:
    """What a profile allows as a value. An empty list allows anything."""

    options: tuple[str, ...] = ()
    datatypes: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    tagged: bool = False
    """Text carries its language."""


@dataclass(frozen=True, slots=True)
class StatementTemplate:
    """What the profile leaves unsaid is None or empty, so that it can be inherited."""

    property_uri: str
    label: str = ""
    type: str = ""
    least: int | None = None
    most: float | None = None
    reading: ValueType | None = None
    locations: tuple[Location, ...] = ()
    constraint: Constraint | None = None
    describes: str = ""
    """The ID of the description that its values are."""

    @property
    def name(self) -> str:
        return self.label or local_name(self.property_uri)


@dataclass(frozen=True, slots=True)
class DescriptionTemplate:
    id: str = ""
    each: str = ""
    classes: tuple[str, ...] = ()
    least: int | None = None
    most: float | None = None
    statements: tuple[StatementTemplate, ...] = ()


@dataclass(frozen=True, slots=True)
class Template:
    name: str = ""
    extends: str = ""
    patterns: tuple[str, ...] = ()
    descriptions: tuple[DescriptionTemplate, ...] = ()

    def standalone(self) -> list[DescriptionTemplate]:
        """The descriptions that are not the value of another's statement."""
        nested = {
            statement.describes
            for description in self.descriptions
            for statement in description.statements
            if statement.describes not in ("", description.id)
        }
        return [description for description in self.descriptions if description.id not in nested]


Part = TypeVar("Part", StatementTemplate, DescriptionTemplate)


def with_ancestors(template: Template, others: Mapping[str, Template]) -> Template:
    """The template with all that it inherits. Its patterns stay its own."""
    line = [template]
    while parent := line[-1].extends:
        names = [one.name for one in line]
        if parent in names:
            raise Refusal(_("The templates extend one another in a loop: %s.") % " → ".join([*names, parent]))
        if parent not in others:
            raise Refusal(_("The template extends “%s”, but no saved template has that name.") % parent)
        if len(line) > MAX_ANCESTORS:
            raise Refusal(_("A template can inherit through at most %d others.") % MAX_ANCESTORS)
        line.append(others[parent])
    descriptions = line.pop().descriptions
    for heir in reversed(line):
        descriptions = _merged(descriptions, heir.descriptions, _same_thing, _inherit_description)
    return replace(template, extends="", descriptions=descriptions)


def _merged(
    inherited: tuple[Part, ...],
    own: tuple[Part, ...],
    same: Callable[[Part, Part], bool],
    inherit: Callable[[Part, Part], Part],
) -> tuple[Part, ...]:
    merged, free = list(inherited), list(range(len(inherited)))
    for part in own:
        place = next((place for place in free if same(merged[place], part)), None)
        if place is None:
            merged.append(part)
        else:
            free.remove(place)
            merged[place] = inherit(merged[place], part)
    return tuple(merged)


def _same_thing(parent: DescriptionTemplate, heir: DescriptionTemplate) -> bool:
    return parent.id == heir.id if parent.id and heir.id else bool(parent.each) == bool(heir.each)


def _inherit_description(parent: DescriptionTemplate, heir: DescriptionTemplate) -> DescriptionTemplate:
    statements = _merged(parent.statements, heir.statements, lambda a, b: a.property_uri == b.property_uri, _overlaid)
    return replace(_overlaid(parent, heir), statements=statements)


def _overlaid(parent: Part, heir: Part) -> Part:
    said = {field.name: getattr(heir, field.name) for field in fields(heir)}
    return replace(parent, **{name: value for name, value in said.items() if value not in (None, "", ())})
