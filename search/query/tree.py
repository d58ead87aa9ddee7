"""A query as it was typed, before its words are looked up."""

from collections.abc import Iterator
from dataclasses import dataclass

from search.query.periods import Period


@dataclass(frozen=True, slots=True)
class TextQuery:
    """One word, or several that stand together."""

    text: str
    zone: str = ""
    """`title`, `text`, `creator` or `subject`; empty for anywhere."""
    exact: bool = False
    prefix: bool = False
    within: int | None = None
    start: int = 0
    """Where `text` stands in the query, so that spelling help can replace it."""


@dataclass(frozen=True, slots=True)
class FieldFilter:
    operator: str
    value: str


@dataclass(frozen=True, slots=True)
class Not:
    part: "Node"


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Node", ...]


Node = TextQuery | FieldFilter | Not | And | Or


@dataclass(frozen=True, slots=True)
class Query:
    root: Node
    period: Period
    address: str = ""
    """Set when the whole query looks like a web address."""


def leaves(node: Node, *, negated: bool = False) -> Iterator[tuple[TextQuery | FieldFilter, bool]]:
    """The words and filters of a tree, each with whether it is excluded."""
    if isinstance(node, Not):
        yield from leaves(node.part, negated=not negated)
    elif isinstance(node, And | Or):
        for part in node.parts:
            yield from leaves(part, negated=negated)
    else:
        yield node, negated
