"""What an engine is asked. Terms are already analysed, so no engine parses or analyses anything of a user's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

PATTERN_BYTES = 800
"""Tantivy refuses a pattern of 1,000 states, and Elasticsearch one of 1,000 characters."""


@dataclass(frozen=True, slots=True)
class Term:
    """Scores by BM25. It is the only clause that does, besides `ConstantScore`."""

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
    """Two or more places in a row, each with the terms that may stand there."""

    field: str
    places: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, slots=True)
class Near:
    """A term of each group, in either order, with at most `gap` words between them. The groups share no term."""

    field: str
    one: tuple[str, ...]
    other: tuple[str, ...]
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
    better: tuple["Clause", ...] = ()
    """Need not hold, but add their scores."""


Clause = Term | Terms | Prefixes | Phrase | Near | Range | ConstantScore | AnyOf | AllOf
EVERYTHING = AllOf()
NOTHING = AnyOf(())


def any_of(parts: Iterable[Clause]) -> Clause:
    kept = tuple(part for part in parts if part != NOTHING)
    return kept[0] if len(kept) == 1 else AnyOf(kept)


def all_of(parts: Iterable[Clause], without: Iterable[Clause] = ()) -> Clause:
    kept = tuple(part for part in parts if part != EVERYTHING)
    excluded = tuple(part for part in without if part != NOTHING)
    return kept[0] if len(kept) == 1 and not excluded else AllOf(kept, excluded)


def among(field: str, values: Iterable[str]) -> Clause:
    kept = tuple(sorted(set(values)))
    return Terms(field, kept) if kept else NOTHING


def patterns_of(terms: Iterable[str]) -> Iterator[str]:
    """Regular expressions, written alike for Tantivy and Lucene, that together match just these terms."""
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
