"""The alphabetical order of a bibliography."""

import re
import unicodedata

from ingest.text.words import fold

SLOVENE_LETTERS = str.maketrans({"č": "c{", "ć": "c|", "đ": "d{", "š": "s{", "ž": "z{"})
"""Letters of their own in Slovene. `{` and `|` come after `z`, so Čebela follows Cvet."""


def sort_key(text: str, language: str) -> tuple[str, ...]:
    """Return a key that compares word by word, and ignores letter case, punctuation and other languages' accents."""
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", unicodedata.normalize("NFC", text).lower()))
    return tuple(fold(word.translate(SLOVENE_LETTERS) if language == "sl" else word) for word in words)
