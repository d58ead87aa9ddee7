"""Language detection, codes and names. Codes are ISO 639-1 where there is one."""

import re
from functools import cache

import pycld2
from babel import Locale
from django.utils.text import capfirst
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.words import fold

ANALYSED = ("sl", "hr", "sr", "en", "de", "it", "hu", "tr")
"""The languages that have both lemmas and a list of function words."""
SAMPLE = 1200
SURE_LETTERS = 200
"""With less text than this, a language is not told from a close relative, and a rare one is not believed."""
RELATIVES = frozenset({"sl", "hr", "sr", "bs", "sk", "cs"})
_CURRENT_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "sr-ME": "sr"}
_NOT_IN_CLDR = {"slovene": "sl", "cz": "cs", "jp": "ja"}
_UNREADABLE = re.compile("[^\n -~\xa0-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd]")
_NOT_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7ff]")


def detect(text: str, fallback: str) -> str:
    """Return the language of most of the text. Short or doubtful text takes the fallback."""
    sample = _UNREADABLE.sub(" ", _sample(text))
    reliable, letters, ((_name, code, _share, _score), *_others) = pycld2.detect(sample, isPlainText=True)
    language: str = _CURRENT_CODES.get(code, code)
    if not reliable or language == "un" or len(language) > 3:
        return fallback
    if letters < SURE_LETTERS and not _NOT_LATIN.search(sample):
        return fallback if language not in ANALYSED or {language, fallback} <= RELATIVES else language
    return language


def language_code(word: str) -> str | None:
    """Return the shortest code for a lower-case ISO 639 code or language name: `sl` for `slv` or `slovenščina`."""
    if re.fullmatch("[a-z]{3}", word):
        from langcodes import Language

        return Language.get(word).language or word
    return _NOT_IN_CLDR.get(word) or (word if re.fullmatch("[a-z]{2}", word) else _codes_by_name().get(fold(word)))


@cache
def _codes_by_name() -> dict[str, str]:
    names = (Locale(locale).languages for locale in ("es", "fr", "hu", "it", "hr", "de", "en", "sl"))
    codes = {fold(name): code for languages in names for code, name in languages.items() if len(code) == 2}
    # Slovene also names a language by its adjective: nemščina is nemški, nemška or nemško.
    stems = {name.removesuffix("scina"): code for name, code in codes.items() if name.endswith("scina")}
    return {f"{stem}sk{ending}": code for stem, code in stems.items() for ending in "aio"} | codes


def display_name(tag: str) -> str:
    """Return a language's name in the interface's language, or the tag if CLDR has none."""
    names = Locale.parse(get_language() or "en", sep="-").languages
    return str(capfirst(names.get(to_locale(tag)) or names.get(tag.partition("-")[0])) or tag)


def typed_language(text: str) -> str:
    """Return the code that `detect` gives for a typed language: `sl`, `SL`, `sl-SI`, `slv` or `Slovenian`."""
    check_unambiguous(text)
    typed = re.sub(r"[-_][\w-]*$", "", text.strip().lower())
    codes = {name.lower(): _CURRENT_CODES.get(code, code) for name, code in pycld2.LANGUAGES}
    for code in (typed, codes.get(typed), language_code(typed)):
        if code in codes.values():
            return str(code)
    raise Refusal(_("“%(text)s” is not a language code. Use one such as sl, hr or en.") % {"text": text[:40]})


def check_unambiguous(text: str) -> None:
    """Refuse a typed `slo`, which is Slovak in ISO 639-2 and Slovene in everyday use."""
    if re.match(r"slo\b|slo_", text.strip(), re.IGNORECASE):
        raise Refusal(_("“slo” can mean two languages. Write sl for Slovene, or sk for Slovak."))


def _sample(text: str) -> str:
    """Take parts from all over the text, since an abstract or a notice in another language often comes first."""
    if len(text) <= SAMPLE:
        return text
    return " ".join(text[start : start + SAMPLE // 4] for start in range(0, len(text) - 3, len(text) // 4))
