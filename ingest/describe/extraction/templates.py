"""The data classes of a parsed template, and inheritance between templates."""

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
    """Whether text values get a language tag."""


@dataclass(frozen=True, slots=True)
class StatementTemplate:
    """The rule for one property. What the profile omits is None or empty, so that it can be inherited."""

    property_uri: str
    label: str = ""
    type: str = ""
    least: int | None = None
    most: float | None = None
    reading: ValueType | None = None
    locations: tuple[Location, ...] = ()
    constraint: Constraint | None = None
    describes: str = ""
    """The ID of the nested description that its values follow."""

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
        """Return the descriptions that are not nested in another's statement."""
        nested = {
            statement.describes
            for description in self.descriptions
            for statement in description.statements
            if statement.describes not in ("", description.id)
        }
        return [description for description in self.descriptions if description.id not in nested]


Part = TypeVar("Part", StatementTemplate, DescriptionTemplate)


def with_ancestors(template: Template, others: Mapping[str, Template]) -> Template:
    """Return the template merged with all that it inherits. Patterns are not inherited."""
    lineage = [template]
    while parent := lineage[-1].extends:
        names = [member.name for member in lineage]
        if parent in names:
            raise Refusal(_("The templates extend one another in a loop: %s.") % " → ".join([*names, parent]))
        if parent not in others:
            raise Refusal(_("The template extends “%s”, but no saved template has that name.") % parent)
        if len(lineage) > MAX_ANCESTORS:
            raise Refusal(_("A template can inherit through at most %d others.") % MAX_ANCESTORS)
        lineage.append(others[parent])
    descriptions = lineage.pop().descriptions
    for child in reversed(lineage):
        descriptions = _merged(descriptions, child.descriptions, _same_description, _inherit_description)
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


def _same_description(parent: DescriptionTemplate, child: DescriptionTemplate) -> bool:
    return parent.id == child.id if parent.id and child.id else bool(parent.each) == bool(child.each)


def _inherit_description(parent: DescriptionTemplate, child: DescriptionTemplate) -> DescriptionTemplate:
    statements = _merged(parent.statements, child.statements, lambda a, b: a.property_uri == b.property_uri, _overlaid)
    return replace(_overlaid(parent, child), statements=statements)


def _overlaid(parent: Part, child: Part) -> Part:
    given = {field.name: getattr(child, field.name) for field in fields(child)}
    return replace(parent, **{name: value for name, value in given.items() if value not in (None, "", ())})
