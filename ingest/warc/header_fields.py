"""Header lines as browsers read them. The fetcher and the archive share this reading, so they cannot disagree."""

import re
from collections.abc import Iterable
from functools import cached_property

FIELD = re.compile(rb"([-!#$%&'*+.^_`|~0-9A-Za-z]+)[ \t]*:(.*)", re.DOTALL)
LIST_MEMBER = re.compile(r'(?:[^,"]|"[^"]*"?)+')
MEDIA_TYPE = re.compile(r"(?!\*/\*)[^\s;/]+/[^\s;]+")
CODING_FIELDS = ("content-encoding", "transfer-encoding")


class Headers(list[tuple[str, str]]):
    """Header lines in their order, found by name in any letter case."""

    @cached_property
    def _first(self) -> dict[str, str]:
        return {name.lower(): value for name, value in reversed(self)}

    def get(self, name: str) -> str:
        """Return the value that counts. Of a repeated header that is the first, but all codings and the last type."""
        name = name.lower()
        if name == "content-type":
            return _last_type(self.members(name)) or self._first.get(name, "")
        return ", ".join(self.members(name)) if name in CODING_FIELDS else self._first.get(name, "")

    def values(self, name: str) -> list[str]:
        return [value for found, value in self if found.lower() == name.lower()]

    def members(self, name: str) -> list[str]:
        """Return the members of a comma-separated header, from all its lines."""
        members = (member.strip(" \t") for value in self.values(name) for member in LIST_MEMBER.findall(value))
        return [member for member in members if member]


def header_fields(lines: Iterable[bytes]) -> list[tuple[str, bytes]]:
    """Return the name and value of each field. A folded line joins its field, and a malformed one is skipped."""
    fields: list[tuple[str, list[bytes]]] = []
    parts: list[bytes] = []
    for line in filter(None, lines):
        if line[:1] in b" \t":
            parts.append(line)
        elif found := FIELD.match(line):
            fields.append((found[1].decode(), parts := [found[2]]))
        else:
            parts = []
    return [(name, b" ".join(filter(None, (part.strip(b" \t\r\n") for part in value)))) for name, value in fields]


def escaped_location(location: bytes) -> str:
    """Percent-encode a `Location`'s bytes outside ASCII, whatever their charset, as a browser asks for them."""
    return re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % ord(byte[0]), location).decode()


def _last_type(members: list[str]) -> str:
    """Return the last media type. One that only repeats the type before it keeps that one's charset."""
    chosen, essence = "", ""
    for member in members:
        if (found := MEDIA_TYPE.match(member)) and (found[0].lower() != essence or "charset=" in member.lower()):
            chosen, essence = member, found[0].lower()
    return chosen
