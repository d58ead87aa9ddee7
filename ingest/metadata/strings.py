"""Cleaning and comparing the strings that pages declare."""

import re
import unicodedata
from functools import lru_cache
from html import unescape

MAX_VALUE = 2000
CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff\ufffe\uffff]")
TAG = re.compile(r"</?(?:p|br|b|i|em|strong|span|a|div|img|sup|sub|h\d|ul|li)(?:\s[^<>]*)?/?>")
WORD = re.compile(r"[^\W_]+")
NOT_LETTERS = re.compile(r"[\W_]+")
UNFILLED = re.compile(r"\{\{.*\}\}|\{%.*%\}|\$\{.*\}|%%\w+%%|###\w+###|<\?php|<%.*%>")
PLACEHOLDER = re.compile(
    r"""\{[\w.$: ]+\}$|\[[\w. -]+\]$|%\w+%$
    |lorem\ ipsum|just\ another\ .{0,40}(site|blog|weblog)$|(eine\ weitere|ein\ weiteres)\ wordpress
    |(samo\ )?še\ en[ao]?\ .{0,20}wordpress|joomla!?(,\ joomla|\ -\ the\ dynamic.*|\ -\ (dinami|das\ dynam).*)?$
    |web\ site\ created\ using|generated\ by\ create|.{0,40}(goes|insert\ \w+)\ here\.?$
    |(your|my|default|enter|add|the)?\ ?(page|site|website|meta|seo)?\ ?(title|description|keywords?|author|name)
      (\ here)?\.?$
    |(untitled|unbenannt|neimenovan|brez\ naslova|ohne\ titel|new\ page|no\ title|document|dokument|slide|folie)
      ([ -](document|dokument|page))?[ -]?\d*$
    |(opis(\ strani)?|naslov(\ strani)?|ključne\ besede|beschreibung|null|none|undefined|array|false|n/a|unknown)$""",
    re.IGNORECASE | re.VERBOSE,
)


def tidy(text: str) -> str:
    """Collapse whitespace, compose letters (NFC) and drop control characters."""
    text = " ".join(text.split())
    return (
        text if text.isascii() and text.isprintable() else unicodedata.normalize("NFC", CONTROL.sub("", text)).strip()
    )


def strip_markup(text: str) -> str:
    """Tidy a value, and remove the entities and tags that publishing systems leave in it."""
    text = text[: 4 * MAX_VALUE]
    if "&" in text:
        text = unescape(unescape(text))
    if "<" in text:
        text = TAG.sub(" ", text)
    return tidy(text)[:MAX_VALUE]


@lru_cache(maxsize=512)
def is_placeholder(text: str) -> bool:
    """Tell whether a value is a template's default that nobody filled in."""
    return not WORD.search(text) or bool(PLACEHOLDER.match(text[:80]) or UNFILLED.search(text[:200]))


@lru_cache(maxsize=512)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.casefold()))


@lru_cache(maxsize=512)
def squashed(text: str) -> str:
    """Reduce a name to unaccented letters and digits, as in a host name."""
    return NOT_LETTERS.sub("", unicodedata.normalize("NFD", text.casefold()))
