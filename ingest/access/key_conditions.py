"""SQL that tests a row against thousands of keys and key prefixes in a few look-ups. `{key}` stands for the column."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection

MAX_PLACEHOLDERS = 20
"""A longer list is sent as one value."""
MAX_UNGUARDED = 6
LABEL_ENDS = "),:"
DOMAIN = re.compile(r"[^,]*,[^),:]*(?=[),:])")
"""The first two labels of a key, as in `si,example`."""


@dataclass(frozen=True, slots=True, eq=False)
class Sql:
    text: str
    values: Sequence[Any] = ()

    @classmethod
    def join(cls, separator: str, parts: Sequence["Sql"]) -> "Sql":
        return cls(separator.join(part.text for part in parts), [value for part in parts for value in part.values])

    def within(self, before: str, after: str) -> "Sql":
        return Sql(f"{before}{self.text}{after}", self.values)


def any_of(conditions: Iterable[Sql | None]) -> Sql:
    """Join conditions with a CASE, which is never NULL.

    SQLite refuses a long row of ORs, and PostgreSQL would estimate how many rows each listed value matches.
    """
    kept = [condition.within("WHEN ", " THEN TRUE") for condition in conditions if condition]
    return Sql.join(" ", kept).within("CASE ", " ELSE FALSE END") if kept else Sql("FALSE")


def is_in(expression: str, values: Collection[str] | Collection[int]) -> Sql | None:
    """Test an expression against a list, or return None for an empty list."""
    ordered: list[Any] = sorted(values)
    if len(ordered) <= MAX_PLACEHOLDERS:
        return Sql(f"{expression} IN ({', '.join(['%s'] * len(ordered))})", ordered) if ordered else None
    if connection.vendor == "sqlite":
        return Sql(f"{expression} IN (SELECT value FROM json_each(%s))", [json.dumps(ordered, separators=(",", ":"))])
    quoted = (str(value).replace("\\", "\\\\").replace('"', '\\"') for value in ordered)
    kind = "text" if isinstance(ordered[0], str) else "bigint"
    return Sql(f"{expression} = ANY (%s::{kind}[])", ['{"' + '","'.join(quoted) + '"}'])


def begins_with_any(prefixes: set[str]) -> Iterator[Sql | None]:
    """Yield conditions of which one holds if the key has one of the prefixes.

    Prefixes take a look-up for each of their lengths, so a row is put through those only if its domain has any.
    """
    by_domain: dict[str, set[str]] = defaultdict(set)
    for prefix in prefixes:
        found = DOMAIN.match(prefix) if len(prefixes) > MAX_UNGUARDED else None
        by_domain[found[0] if found else ""].add(prefix)
    yield from _by_length(by_domain.pop("", ()))
    whole = {domain for domain, own in by_domain.items() if all(domain + end in own for end in LABEL_ENDS)}
    yield is_in(_domain(), whole)
    partly = by_domain.keys() - whole
    if guard := is_in(_domain(), partly):
        yield Sql.join(
            " AND ", [guard, any_of(_by_length(prefix for domain in partly for prefix in by_domain[domain]))]
        )


def post_path() -> str:
    """Return the SQL for a key up to its first `?`, inclusive."""
    return _left(_position("{key}", "?"))


def _by_length(prefixes: Iterable[str]) -> Iterator[Sql | None]:
    by_length = defaultdict(list)
    for prefix in prefixes:
        by_length[len(prefix)].append(prefix)
    return (is_in(_left(str(length)), by_length[length]) for length in sorted(by_length))


def _domain() -> str:
    """Return the SQL for what `DOMAIN` matches. For a key that it does not match, that is a text without a comma."""
    comma = _position("{key}", ",")
    rest = f"replace(replace(substr({{key}}, {comma} + 1), ')', ','), ':', ',')"
    return _left(f"{comma} + {_position(rest, ',')} - 1")


def _left(length: str) -> str:
    return f"substr({{key}}, 1, {length})" if connection.vendor == "sqlite" else f"left({{key}}, {length})"


def _position(text: str, character: str) -> str:
    return f"{'instr' if connection.vendor == 'sqlite' else 'strpos'}({text}, '{character}')"
