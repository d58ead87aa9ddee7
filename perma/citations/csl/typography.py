"""Letter case, initials, quotation marks and punctuation, as CSL 1.0.2 asks for them, in marked text."""

import re
from collections.abc import Sequence
from types import SimpleNamespace

from perma.citations import markup
from perma.citations.markup import Format

QUOTED = Format("\x14", "\x15", "", "")
ADDRESS = "\x16"
"""Stands for the address while a style works, so that no rule of case or punctuation changes it."""
TERM = "\x17"
"""Precedes a locale's term, such as `anonymous`, which gets a capital if it opens the entry."""
MARKS = markup.MARKS + QUOTED.start + QUOTED.end + TERM
FORMATTING = {"font-style", "font-variant", "font-weight", "text-decoration", "vertical-align"}
FORMATTER = SimpleNamespace(
    preformat=str,
    Italic=markup.ITALIC,
    Oblique=markup.ITALIC,
    Bold=markup.BOLD,
    Light=str,
    Underline=markup.UNDERLINE,
    Superscript=markup.SUPERSCRIPT,
    Subscript=markup.SUBSCRIPT,
    SmallCaps=markup.SMALL_CAPS,
)
"""What citeproc-py writes with. Its own HTML formatter does not escape titles and names."""
STOP_WORDS = frozenset(
    "a about after against among an and around as at before between but by down during for from in into nor of on onto "  # noqa: SIM905
    "or over per so the through till to toward towards under up upon v versus via vs with within without yet".split()
)
WORD = re.compile(r"[^\W_]+(?:(?:[.'’@/_?=&#%]|://)[^\W_]+)*")
"""A word, or a whole host name or address."""
ABSORBED = {".": ".?!:", ",": ",", ";": ";", ":": ":", " ": " "}
"""For a mark that a style adds, the marks after which it is left out."""


def joined(texts: Sequence[str], delimiter: str = "") -> str:
    """Join texts, without a doubled space or a full stop after a title's own question mark."""
    whole = ""
    for at, text in enumerate(texts):
        for piece in (delimiter, text) if at else (text,):
            last = whole.rstrip(MARKS)[-1:]
            whole += piece[1:] if last and last in ABSORBED.get(piece[:1], "") else piece
    return whole


def cased(text: str, text_case: str, language: str) -> str:
    """Apply a `text-case`. Title case is for English only, and leaves `iPhone` and `gov.uk` as they are."""
    if text_case in ("lowercase", "uppercase"):
        return text.lower() if text_case == "lowercase" else text.upper()
    if text_case == "title" and language != "en":
        return text
    words = list(WORD.finditer(text))

    def capitalised(word: re.Match[str]) -> str:
        opens = word.start() == words[0].start()
        if text_case == "title":
            opens = opens or text[: word.start()].rstrip(MARKS + " “‘\"'").endswith((":", "?", "!"))
            wanted = opens or word[0] not in STOP_WORDS or word.end() == words[-1].end()
        else:
            wanted = opens or text_case == "capitalize-all"
        is_plain = word[0].islower() and not re.search("[./@]", word[0])
        return word[0][0].upper() + word[0][1:] if wanted and is_plain else word[0]

    return WORD.sub(capitalised, text)


def initials(given: str, mark: str, *, hyphen: bool, all_names: bool) -> str:
    """Shorten given names, or without `all_names` only write the initials among them with the style's mark."""
    written = ""
    for dash, word in re.findall(r"(-?)([^\s.-]+)", given):
        shortened = word[0].isupper() and (all_names or len(word) == 1)
        if dash and (hyphen or not shortened):
            written = written.rstrip() + dash
        elif written and not shortened:
            written = written.rstrip() + " "
        written += word[0] + mark if shortened else f"{word} "
    return written.strip()


def with_opening_capital(text: str) -> str:
    return re.sub(rf"^[\W\d]*{TERM}\w", lambda opening: opening[0].upper(), text).replace(TERM, "")


def with_quotation_marks(text: str, outer: Sequence[str], inner: Sequence[str], *, punctuation_inside: bool) -> str:
    """Put a locale's marks around what is quoted. Double marks within it become the inner ones."""

    def quoted(found: re.Match[str]) -> str:
        content = re.sub('[“„»"](.*?)[”“«"]', lambda nested: f"{inner[0]}{nested[1]}{inner[1]}", found[1])
        if punctuation_inside:
            return f"{outer[0]}{content}{found[3]}{outer[1]}{found[2]}"
        return f"{outer[0]}{content}{outer[1]}{found[2]}{found[3]}"

    pattern = re.compile(f"{QUOTED.start}([^{QUOTED.start}{QUOTED.end}]*){QUOTED.end}([{markup.MARKS}]*)([.,]*)")
    while pattern.search(text):
        text = pattern.sub(quoted, text)
    return text
