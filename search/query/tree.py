"""A query as it was typed, before its words are looked up."""

from collections.abc import Iterator
from dataclasses import dataclass

from search.query.periods import Period


@dataclass(frozen=True, slots=True)
class Text:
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
class Filter:
    operator: str
    value: str


@dataclass(frozen=True, slots=True)
class Not:
    part: "Node"


@dataclass(frozen=True, slots=True)
class Every:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Either:
    parts: tuple["Node", ...]


Node = Text | Filter | Not | Every | Either


@dataclass(frozen=True, slots=True)
class Query:
    root: Node
    period: Period
    address: str = ""
    """Set when the whole query looks like a web address."""


def leaves(node: Node, *, negated: bool = False) -> Iterator[tuple[Text | Filter, bool]]:
    """The words and filters of a tree, each with whether it is excluded."""
    if isinstance(node, Not):
        yield from leaves(node.part, negated=not negated)
    elif isinstance(node, Every | Either):
        for part in node.parts:
            yield from leaves(part, negated=negated)
    else:
        yield node, negated
