"""Engine-neutral query clauses. Terms are already analysed, so no engine parses or analyses a user's text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

PATTERN_BYTES = 800
"""Tantivy refuses a pattern of 1,000 states, and Elasticsearch one of 1,000 characters."""


@dataclass(frozen=True, slots=True)
class Term:
    """One term, scored by BM25. Only this clause and `ConstantScore` give a score."""

    field: str
    value: str
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Terms:
    field: str
    values: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Prefixes:
    field: str
    prefixes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Phrase:
    """Two or more consecutive positions, each with its alternative terms."""

    field: str
    places: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, slots=True)
class Near:
    """A term of each group, in either order, with at most `gap` words between them. The groups share no term."""

    field: str
    left: tuple[str, ...]
    right: tuple[str, ...]
    gap: int


@dataclass(frozen=True, slots=True)
class Range:
    field: str
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class ConstantScore:
    clause: "Clause"
    score: float


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple["Clause", ...]


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple["Clause", ...] = ()
    without: tuple["Clause", ...] = ()
    boosts: tuple["Clause", ...] = ()
    """Optional clauses, which only add their scores."""


@dataclass(frozen=True, slots=True)
class AtLeast:
    count: int
    parts: tuple["Clause", ...]


@dataclass(frozen=True, slots=True, eq=False, weakref_slot=True)
class Cached:
    """A large filter without a score. An engine may remember what it matches, for as long as this object lives."""

    clause: "Clause"


Filter = Terms | Prefixes | Phrase | Near | Range
Clause = Term | Filter | ConstantScore | AnyOf | AllOf | AtLeast | Cached
EVERYTHING = AllOf()
NOTHING = AnyOf(())


def any_of(parts: Iterable[Clause]) -> Clause:
    kept = tuple(part for part in parts if part != NOTHING)
    return kept[0] if len(kept) == 1 else AnyOf(kept)


def all_of(parts: Iterable[Clause], without: Iterable[Clause] = ()) -> Clause:
    kept = tuple(part for part in parts if part != EVERYTHING)
    excluded = tuple(part for part in without if part != NOTHING)
    return kept[0] if len(kept) == 1 and not excluded else AllOf(kept, excluded)


def at_least(count: int, parts: Iterable[Clause]) -> Clause:
    kept = tuple(part for part in parts if part != NOTHING)
    return AtLeast(count, kept) if len(kept) >= count else NOTHING


def any_term(field: str, values: Iterable[str]) -> Clause:
    """Match any of the values exactly, without scoring."""
    kept = tuple(sorted(set(values)))
    return Terms(field, kept) if kept else NOTHING


def has_score(clause: Clause) -> bool:
    match clause:
        case AnyOf(parts) | AtLeast(_, parts):
            return any(map(has_score, parts))
        case AllOf(parts, _without, boosts):
            return any(map(has_score, (*parts, *boosts)))
        case ConstantScore(_inner, score):
            return score > 0
    return isinstance(clause, Term)


def patterns_of(terms: Iterable[str]) -> Iterator[str]:
    """Yield regular expressions, valid in both Tantivy and Lucene, that together match exactly these terms."""
    chunk: list[str] = []
    size = 0
    for term in terms:
        escaped = re.sub(r'[\\.+*?()|\[\]{}^$#&~"]', r"\\\g<0>", term)
        if chunk and size + len(escaped.encode()) > PATTERN_BYTES:
            yield f"({'|'.join(chunk)})"
            chunk, size = [], 0
        chunk.append(escaped)
        size += len(escaped.encode()) + 1
    if chunk:
        yield f"({'|'.join(chunk)})"
