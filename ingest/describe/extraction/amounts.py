"""Numbers and sums of money as pages write them."""

import re
from dataclasses import dataclass
from decimal import Decimal

POINT_LANGUAGES = frozenset({"en", "ja", "zh", "ko", "he", "th", "hi", "ga", "mt", "ms"})
"""Languages with a decimal point. The others use a comma, so their `1.699` is over a thousand."""
SIGNS = {
    "€": "EUR", "US$": "USD", "CA$": "CAD", "A$": "AUD", "R$": "BRL", "$": "USD", "£": "GBP", "¥": "JPY", "円": "JPY",
    "₺": "TRY", "TL": "TRY", "₹": "INR", "₽": "RUB", "₴": "UAH", "kn": "HRK", "Kč": "CZK", "zł": "PLN", "Ft": "HUF",
    "KM": "BAM", "din": "RSD", "дин": "RSD", "Fr.": "CHF", "lei": "RON",
}  # fmt: skip
CODES = (
    "ATS AUD BAM BGN BRL CAD CHF CNY CZK DEM DKK EUR GBP HRK HUF INR ITL JPY MKD "
    "NOK NZD PLN RON RSD RUB SEK SIT TRY UAH USD"
)
WORDS = {"EUR": r"e[uv]r(?:o|os|a|e|i|ov)?", "SIT": r"tolar(?:ja|je|ji|jev)?", "USD": r"dol+ar(?:s|ja|je|ji|jev)?"}

_CURRENCY = "|".join([*map(re.escape, SIGNS), *CODES.split(), *(f"(?i:{word})" for word in WORDS.values())])
_BEFORE = re.compile(rf"(?<![^\W\d])({_CURRENCY}) ?$")
_AFTER = re.compile(rf"(?:[.,][-–—]+)? ?({_CURRENCY})(?![^\W\d])")
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w,.€$£])[-−])?(?<![0-9])"
    r"(?P<digits>[0-9]{1,3}(?:[ '’][0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)*)"
    r"(?:[.,]? ?(?P<cents>[⁰¹²³⁴⁵⁶⁷⁸⁹]{2}))?"
)
_FROM_SUPERSCRIPT = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
MAX_DIGITS = 30


@dataclass(frozen=True, slots=True)
class Amount:
    number: Decimal
    currency: str = ""
    """An ISO 4217 code."""


def amounts_in(text: str, language: str) -> list[Amount]:
    """Return the distinct numbers in a text, each with the currency written beside it."""
    text, amounts, taken = " ".join(text.split()), [], 0
    for found in _NUMBER.finditer(text):
        number = _number(found["digits"], found["cents"], language)
        if number is None:
            continue
        # A sign between two numbers belongs to one of them: the first, unless that had its own in front.
        sign = _BEFORE.search(text, max(taken, found.start() - 12), found.start()) or _AFTER.match(text, found.end())
        taken = max(found.end(), sign.end() if sign else 0)
        amounts.append(Amount(-number if found["minus"] else number, currency_of(sign[1]) if sign else ""))
    return list(dict.fromkeys(amounts))


def currency_of(name: str) -> str:
    """Return the ISO 4217 code for a currency's sign, word or code, or an empty string."""
    named = (code for code, word in WORDS.items() if re.fullmatch(word, name, re.IGNORECASE))
    return SIGNS.get(name) or next(named, name if re.fullmatch("[A-Z]{3}", name) else "")


def _number(digits: str, cents: str | None, language: str) -> Decimal | None:
    grouped_by_spaces = re.search(r"[ '’]", digits)
    digits = re.sub(r"[ '’]", "", digits)
    marks = re.findall(r"[.,]", digits)
    *groups, last = re.split(r"[.,]", digits)
    if len(digits) > MAX_DIGITS:
        return None
    if not marks or cents or (len(marks) > 1 and len(set(marks)) == 1):
        has_fraction = False
    elif len(marks) > 1 or grouped_by_spaces or len(last) != 3 or len(groups[0]) > 3 or groups[0].startswith("0"):
        has_fraction = True
    else:
        has_fraction = marks[0] == ("." if language.partition("-")[0] in POINT_LANGUAGES else ",")
    whole = groups if has_fraction else [*groups, last]
    if any(len(group) != 3 for group in whole[1:]):
        return None
    fraction = last if has_fraction else (cents or "").translate(_FROM_SUPERSCRIPT)
    return Decimal("".join(whole) + (f".{fraction}" if fraction else ""))
