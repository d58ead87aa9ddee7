"""Strangers' text, without the characters that would do harm where it is going."""

import re

UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    """Without the characters that XML or PostgreSQL cannot hold."""
    return UNSTORABLE.sub("", text)


def for_terminal(text: str) -> str:
    """On one line, with nothing that could steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
