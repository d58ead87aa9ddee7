"""Removal of unsafe characters from untrusted text."""

import re

UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    """Remove the characters that XML or PostgreSQL cannot hold."""
    return UNSTORABLE.sub("", text)


def for_terminal(text: str) -> str:
    """Replace line breaks and control characters with spaces."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
