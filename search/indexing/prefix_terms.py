"""Lookup keys and UDC notations as index terms, so that a prefix of either is a cheap filter."""

import hashlib
import re
from collections.abc import Iterable

from search.engines.clauses import NOTHING, Clause, Prefixes, any_of, any_term

PIECE = 200
"""Engines limit the length of a prefix, so a long key is indexed in pieces."""
STEM_ENDS = (",", ")", ":", "/")
STEM_END = re.compile(r"[,):/]")
WHOLE = " "
"""Marks a term as a whole key. A key never contains a space."""
UDC_DIGITS = 12
UDC_AUXILIARY = re.compile(r'\([^)]*\)|"[^"]*"')
UDC_NUMBER = re.compile(r"(?:^|[+:\[;,])\s*([0-9][0-9.]*)(?:/([0-9.]+))?")


def places_of(key: str) -> list[str]:
    """Return the whole key and its prefixes that end at a host label or a folder.

    These are exact terms, so one query can hold thousands of them.
    """
    return [f"{key}{WHOLE}", *(key[: end.end()] for end in STEM_END.finditer(key, 0, PIECE))]


def pieces_of(key: str) -> list[str]:
    return [_last_piece(key[: at + PIECE]) for at in range(0, len(key), PIECE)]


def keys_clause(whole: Iterable[str], prefixes: Iterable[str]) -> Clause:
    """Match the entries whose key is one of `whole`, or begins with one of `prefixes`."""
    asked = set(prefixes)
    stems = {prefix for prefix in asked if prefix.endswith(STEM_ENDS) and len(prefix) <= PIECE}
    others = tuple(sorted(map(_last_piece, asked - stems)))
    places = any_term("place", [*stems, *(f"{key}{WHOLE}" for key in whole)])
    return any_of([places, Prefixes("key", others) if others else NOTHING])


def path_of(key: str) -> str:
    return key.partition(")")[2][:PIECE]


def _last_piece(text: str) -> str:
    """Return the text's last piece, prefixed with a hash of all the text before it."""
    start = max(0, len(text) - 1) // PIECE * PIECE
    return f" {hashlib.sha256(text[:start].encode()).hexdigest()[:16]}{text[start:]}" if start else text


def udc_numbers(notation: str) -> list[str]:
    """Return the digits of each main number: `821.163.6(091):61/62` has 8211636, 61 and 62."""
    numbers = []
    for found in UDC_NUMBER.finditer(UDC_AUXILIARY.sub("", notation)):
        first, last = found[1], found[2] or found[1]
        if last.startswith("."):
            last = first.rpartition(".")[0] + last
        first, last = (number.replace(".", "")[:UDC_DIGITS] for number in (first, last))
        if len(first) == len(last) and 0 < int(last) - int(first) < 100:
            numbers += [str(number).zfill(len(first)) for number in range(int(first), int(last) + 1)]
        else:
            numbers += dict.fromkeys(filter(None, [first, last]))
    return numbers


def udc_classes(notations: Iterable[str]) -> list[str]:
    """Return the classes of these notations, and all their ancestors."""
    numbers = [number for notation in notations for number in udc_numbers(notation)]
    return sorted({number[:length] for number in numbers for length in range(1, len(number) + 1)})
