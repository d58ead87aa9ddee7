"""The tokeniser, which splits a query into words, phrases, filters and signs."""

import re
import unicodedata
from collections.abc import Iterator

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from search.query.periods import SPACED_DATE
from search.query.tree import FieldFilter, TextQuery

MAX_DISTANCE = 100
ZONES = ("title", "text", "creator", "subject")
DATES = ("from", "to")
FILTERS = (
    "site",
    "host",
    "url",
    "lang",
    "type",
    "collection",
    "udc",
    "udc-approved",
    "udc-suggested",
    "published",
    *DATES,
)
QUOTES = '"»«„“”‟›‹＂'
SIGNS = {"OR": "OR", "ALI": "OR", "|": "OR", "||": "OR", "NOT": "-", "AND": "AND", "&&": "AND"}

_NAMES = "|".join((*ZONES, *FILTERS))
OPERATOR = re.compile(rf"({_NAMES}):(?: (?!(?:{_NAMES}):))?", re.IGNORECASE | re.ASCII)
# Any quotation mark closes a phrase, since keyboards and editors pair them in every way; so does the query's end.
PHRASE = re.compile(rf"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]?(?:~([0-9]+))?")
WORD = re.compile(rf"[^ (){QUOTES}]+")
# Addresses and UDC notations hold brackets of their own.
VALUE = re.compile(rf"(?:[^ (){QUOTES}]|\([^ ()]*\))+")
DATE_OR_RANGE = re.compile(rf"(?:[^ ()]+\.\.)?{SPACED_DATE}(?:\.\.(?:{SPACED_DATE}|[^ ()]*))?\.?(?![^\s)])")
"""`25. 12. 2019` is one token of a query although it holds spaces."""
WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)

Token = TextQuery | FieldFilter | str
"""A string is `(`, `)`, `OR`, `AND`, `+`, `-`, or the name of the zone that the next bracket searches."""


def cleaned(query: str) -> str:
    """Normalise a query: NFC, single spaces, and no invisible characters."""
    visible = (" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in query if unicodedata.category(c) != "Cf")
    return " ".join(unicodedata.normalize("NFC", "".join(visible)).split())


def tokens_of(query: str) -> Iterator[Token]:
    at = 0
    while at < len(query):
        letter = query[at]
        if letter in "()":
            yield letter
            at += 1
        elif letter in " +-–−":
            if letter != " " and query[at + 1 : at + 2].strip(" +-–−)") and query[at - 1 : at] in ("", " ", "("):
                yield "+" if letter == "+" else "-"
            at += 1
        else:
            token, at = _term(query, at)
            if token:
                yield token


def _term(query: str, at: int) -> tuple[Token, int]:
    if WEB_ADDRESS.match(query, at):
        return _filter("url", query, at)
    zone = ""
    if operator := OPERATOR.match(query, at):
        zone, at = operator[1].lower(), operator.end()
        if zone in FILTERS:
            return _filter(zone, query, at)
        if query.startswith("(", at):
            return zone, at
    exact = query.startswith("=", at)
    at += exact
    if phrase := PHRASE.match(query, at):
        within = int(phrase[2]) if phrase[2] else None
        if within and within > MAX_DISTANCE:
            raise Refusal(_("Near words can be at most %(limit)d words apart.") % {"limit": MAX_DISTANCE})
        return TextQuery(phrase[1], zone, exact, within=within, start=at + 1), phrase.end()
    word = WORD.match(query, at)
    if word is None:
        if zone:
            raise _without_value(zone)
        return "", at
    if word[0] in SIGNS and not (zone or exact):
        return SIGNS[word[0]], word.end()
    return TextQuery(word[0].rstrip("*"), zone, exact, word[0].endswith("*"), start=at, plain=not zone), word.end()


def _filter(operator: str, query: str, at: int) -> tuple[FieldFilter, int]:
    if phrase := PHRASE.match(query, at):
        if value := phrase[1].strip():
            return FieldFilter(operator, value), phrase.end()
    elif found := (operator in (*DATES, "published") and DATE_OR_RANGE.match(query, at)) or VALUE.match(query, at):
        return FieldFilter(operator, found[0]), found.end()
    raise _without_value(operator)


def _without_value(operator: str) -> Refusal:
    return Refusal(_("%(operator)s: needs a value after it.") % {"operator": operator})
