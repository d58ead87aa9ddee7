"""The syntax tree of a query, before its words are looked up."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from search.query.periods import Period


class MatchMode(StrEnum):
    ALL = "all"
    """A page must have every word."""
    BEST = "best"
    """A page needs no plain word in particular, and ranks by how well it fits."""


@dataclass(frozen=True, slots=True)
class TextQuery:
    """A word or a phrase."""

    text: str
    zone: str = ""
    """`title`, `text`, `creator` or `subject`; empty for anywhere."""
    exact: bool = False
    prefix: bool = False
    within: int | None = None
    start: int = 0
    """The offset of `text` in the query, so that the spellchecker can replace it."""
    plain: bool = False
    """It has no quotes, field, plus or `AND` to bind it."""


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
    """Set when the whole query looks like a web address: the address as it was typed."""

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.root.parts if isinstance(self.root, And) else (self.root,)

    @property
    def loose(self) -> list[TextQuery]:
        """Return the words that `MatchMode.BEST` does not require."""
        return [part for part in self.parts if isinstance(part, TextQuery) and part.plain]


def leaves(node: Node, *, negated: bool = False) -> Iterator[tuple[TextQuery | FieldFilter, bool]]:
    """Yield the words and filters of a tree, each with whether it is negated."""
    if isinstance(node, Not):
        yield from leaves(node.part, negated=not negated)
    elif isinstance(node, And | Or):
        for part in node.parts:
            yield from leaves(part, negated=negated)
    else:
        yield node, negated
