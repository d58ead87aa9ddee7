"""Parsing of UDC notations as people write them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal

MAX_LENGTH = 300
MAX_DEPTH = 9
"""No class of more digits is learnt or suggested."""

# Each replacement is one character long, so that an error's position is a position in the typed text.
_PLAIN = str.maketrans(
    dict.fromkeys("“”„‟«»″", '"') | dict.fromkeys("‘’‚`´′ʼ", "'") | dict.fromkeys("‐‑‒–—−", "-") | {"&": "*"}
)
_LABEL = re.compile(r"\s*(?:UD[KC]|UKD|MDT|CDU|CZU|ETO|DK|УДК)(?![^\W\d])[\s:.]*", re.IGNORECASE)
_DIGITS = r"[0-9]+(?:[ ]?\.[ ]?[0-9]+)*"
_LETTER = r"[^\W\d_]"
_TIME = r"[-+]?\s*[0-9.…][0-9.…/+\-\s]*"
_TOKEN = re.compile(
    rf"""
      (?P<time>(?:"|'')\s*{_TIME}(?:"|'')|'{_TIME}'(?![0-9]))
    | (?P<number>{_DIGITS})
    | (?P<auxiliary>(?P<sign>[-='*.])\ ?{_DIGITS}(?:\ ?/\ ?(?:(?P=sign)|\.){_DIGITS})?|\*{_LETTER}[\w.]*)
    | (?P<name>{_LETTER}(?:[^\W_]|[\u0300-\u036f]|,?\ +(?=[^\W_])|[-',](?={_LETTER})|/(?=[^\W_])|\.(?![0-9])
        |(?<=[0-9])\.)*)
    | (?P<connector>::|[:+/])
    | (?P<open>[(\[])
    | (?P<close>[)\]])
    """,
    re.VERBOSE,
)
_LEADING = re.compile(r"\[*([0-9]+(?:\.[0-9]+)*)")


class InvalidNotation(Refusal):
    def __init__(self, cause: str, position: int) -> None:
        super().__init__(_("Position %(position)d: %(cause)s") % {"position": position, "cause": cause})
        self.position = position


@dataclass(frozen=True, slots=True)
class Notation:
    text: str
    """The notation in its standard spelling."""
    main: tuple[str, ...]
    """The main numbers. A range gives both its ends in full."""
    auxiliaries: tuple[str, ...]
    """Common and special auxiliaries, `*` codes and names, in the order written."""


def parse(typed: str) -> Notation:
    """Parse a notation, or raise `InvalidNotation` with the position of the first error."""
    if len(typed) > MAX_LENGTH:
        raise InvalidNotation(_("a notation has at most %d characters.") % MAX_LENGTH, MAX_LENGTH + 1)
    text = re.sub(r"[\s\u200b\ufeff]", " ", typed).translate(_PLAIN).rstrip(" ;,")
    parser = _NotationParser()
    at = label.end() if (label := _LABEL.match(text)) else 0
    while at < len(text):
        if text[at] == " " or text[at : at + 2] in (".", "./"):
            at += 1
        elif token := _TOKEN.match(text, at):
            parser.take(str(token.lastgroup), token[0], at + 1)
            at = token.end()
        else:
            raise InvalidNotation(_stray_character_message(text[at]), at + 1)
    return parser.finish(len(text) + 1)


def digits_of(notation: str) -> str:
    """Return the leading number's digits, which give its place in the hierarchy: `6381` for `638.1(497.4)`."""
    leading = _LEADING.match(notation)
    return leading[1].replace(".", "") if leading else ""


def cut(notation: str, depth: int) -> str:
    """Truncate the leading number to `depth` digits: `638.1` at depth 2 is `63`."""
    leading = re.match(rf"(?:\.?[0-9]){{0,{depth}}}", notation.lstrip("["))
    return leading[0] if leading else ""


def dotted(digits: str) -> str:
    return ".".join(re.findall(".{1,3}", digits))


def lineage(digits: str) -> list[str]:
    """Return a class and its ancestors, the widest first."""
    return [digits[:depth] for depth in range(1, min(len(digits), MAX_DEPTH) + 1)]


def classes_of(notations: Iterable[str]) -> frozenset[str]:
    """Return the digits of the notations' leading numbers, and of all their ancestors."""
    return frozenset(digits for notation in notations for digits in lineage(digits_of(notation)))


def _stray_character_message(character: str) -> str:
    if character == '"':
        return _("a time is digits between two quotation marks.")
    if character in "-='*.":
        return _("digits must follow the sign %s") % character
    shown = character if character.isprintable() else f"U+{ord(character):04X}"
    return _("the character %s has no meaning in UDC.") % shown


@dataclass
class _NotationParser:
    text: str = ""
    main: list[str] = field(default_factory=list)
    auxiliaries: list[str] = field(default_factory=list)
    brackets: list[tuple[str, int, int]] = field(default_factory=list)
    """The open brackets: each one's sign, typed position, and offset in `text`."""
    last: str = "open"

    @property
    def expects_operand(self) -> bool:
        return self.last in ("open", "connector")

    @property
    def in_auxiliary(self) -> bool:
        return any(sign == "(" for sign, _position, _start in self.brackets)

    def take(self, kind: str, typed: str, position: int) -> None:
        token = unicodedata.normalize("NFC", " ".join(typed.split())) if kind == "name" else typed.replace(" ", "")
        if kind == "time":
            token = '"{}"'.format(token.strip("\"'").replace("…", "..."))
        if self.expects_operand and (kind in ("connector", "close", "name")):
            raise InvalidNotation(_("a number is missing."), position)
        if kind == "number" or (token[0] == "." and self.expects_operand):
            self._number(token, typed, position)
            kind = "number"
        elif kind == "open":
            if token == "[" and not self.expects_operand:
                raise InvalidNotation(_("a sign such as : or + is missing."), position)
            self.brackets.append((token, position, len(self.text)))
        elif kind == "close":
            self._close(token, position)
        elif kind != "connector" and not self.in_auxiliary:
            self.auxiliaries.append(token)
        self.text += token
        self.last = kind

    def _number(self, token: str, typed: str, position: int) -> None:
        # A number may follow an auxiliary that was put first, as in (497.4)63.
        if not self.expects_operand and (self.main or self.last != "close"):
            raise InvalidNotation(_("a sign such as : or + is missing."), position)
        if run := re.search(r"[0-9]{4}", typed):
            raise InvalidNotation(_("a point belongs after every third digit."), position + run.end() - 1)
        if token[0] == ".":
            start = re.search(r"([0-9.]+)/$", self.text)
            if not start:
                raise InvalidNotation(_("a number cannot begin with a point."), position)
            token = _range_end(start[1], token)
        if not self.in_auxiliary:
            self.main.append(token)

    def _close(self, token: str, position: int) -> None:
        if token == "]" and not self.brackets:
            # Catalogues leave out a bracket at the very start, so that the notation files under its number.
            self.text = "[" + self.text
            return
        if not self.brackets or self.brackets[-1][0] + token not in ("()", "[]"):
            raise InvalidNotation(_("this bracket closes nothing."), position)
        start = self.brackets.pop()[2]
        if token == ")" and not self.in_auxiliary:
            self.auxiliaries.append(self.text[start:] + token)

    def finish(self, position: int) -> Notation:
        if self.brackets:
            raise InvalidNotation(_("this bracket is never closed."), self.brackets[-1][1])
        if self.expects_operand:
            raise InvalidNotation(_("a number is missing."), position)
        return Notation(self.text, tuple(self.main), tuple(self.auxiliaries))


def _range_end(start: str, end: str) -> str:
    """Expand a range's short end by whole groups: `621.37/.38` ends at `621.38`, `669.1/.295.5` at `669.295.5`."""
    groups = start.split(".")
    return ".".join(groups[: max(1, len(groups) - end.count("."))]) + end
