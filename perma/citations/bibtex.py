"""A cited work as an entry that both BibTeX and Biber read."""

import re
import unicodedata
from urllib.parse import quote

from ingest.metadata.names.parser import AuthorName
from ingest.warc.urls import URL_PUNCTUATION
from perma.citations.markup import one_line
from perma.citations.works import CitedWork

SPECIAL = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
    # BibTeX counts even escaped braces, so one alone would swallow the fields after it.
    "{": r"\textbraceleft{}", "}": r"\textbraceright{}",
    **{special: f"\\{special}" for special in "&%$#_"},
}  # fmt: skip
ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": ".",
    "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c", "\u0328": "k",
}  # fmt: skip
LETTERS = {
    "Đ": "DJ", "đ": "dj", "Ł": "L", "ł": "l", "Ø": "O", "ø": "o", "Æ": "AE", "æ": "ae", "Œ": "OE", "œ": "oe", "ß": "ss",
    "ı": "i",
}  # fmt: skip
LABEL_LETTERS = 3
"""How much of a surname the style `alpha` takes for a label."""


def bibtex(work: CitedWork, key: str = "") -> str:
    fields = {
        "author": " and ".join(map(_name, work.authors)),
        "title": f"{{{_text(work.title)}}}",
        "organization": f"{{{_text(work.site)}}}",
        "publisher": work.publisher and f"{{{_text(work.publisher)}}}",
        "key": "" if work.authors else _cut_safely(work.title, LABEL_LETTERS),  # BibTeX sorts by it.
        "year": "".join(map(str, work.issued[:1])),
        "date": work.issued_iso,
        "url": work.cited_link,
        "urldate": work.captured.isoformat(),
        "howpublished": _address(work.cited_url),
        "note": f"{_text(work.archive)}, {work.captured.isoformat()}: {_address(work.cited_link)}",
        "annotation": _text(one_line(work.quote)),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{key or work.code},\n{lines}}}\n"


def _name(name: AuthorName) -> str:
    if not name.given:
        return f"{{{_text(name.family)}}}"
    parts = (_cut_safely(name.family, LABEL_LETTERS), _text(name.generation), _cut_safely(name.given, 1))
    return ", ".join(filter(None, parts))


def _cut_safely(text: str, letters: int) -> str:
    """Write the first letters of each word as TeX's commands. BibTeX cuts words by bytes, and would halve a Č."""
    opening = rf"(?<!\w)\w{{1,{letters}}}"
    return "".join(
        "".join(map(_letter, part)) if at % 2 else _text(part) for at, part in enumerate(re.split(f"({opening})", text))
    )


def _letter(letter: str) -> str:
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and len(accents) == 1 and accents[0] in ACCENTS:
        return f"{{\\{ACCENTS[accents[0]]}{{{base}}}}}"
    return f"{{\\{LETTERS[letter]}}}" if letter in LETTERS else SPECIAL.get(letter, letter)


def _address(url: str) -> str:
    """Write an address inside a text field.

    biblatex passes such a field as an argument, where `\\url` cannot keep `%` from starting a comment, nor `#` from
    being doubled. An address with either is escaped as text.
    """
    url = quote(url, safe=URL_PUNCTUATION + "#")
    return f"\\texttt{{{_text(url).replace('--', '-{}-')}}}" if re.search("[%#]", url) else f"\\url{{{url}}}"


def _text(text: str) -> str:
    return "".join(SPECIAL.get(letter, letter) for letter in text)
