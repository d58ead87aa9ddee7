"""Which language a text is in. Codes are ISO 639-1 where there is one."""

import re

import pycld2
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal

ANALYSED = ("sl", "hr", "sr", "en", "de", "it", "hu", "tr")
"""The languages that have both lemmas and a list of function words."""
SAMPLE = 1200
SURE_LETTERS = 200
"""With less text than this, a language is not told from a close relative, and a rare one is not believed."""
RELATIVES = frozenset({"sl", "hr", "sr", "bs", "sk", "cs"})
_CURRENT_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "sr-ME": "sr"}
_OTHER_NAMES = {
    "slv": "sl", "slovene": "sl", "slovenščina": "sl", "hrv": "hr", "srp": "sr", "eng": "en", "deu": "de", "ger": "de",
    "ita": "it", "hun": "hu", "tur": "tr",
}  # fmt: skip
_UNREADABLE = re.compile("[^\n -~\xa0-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd]")
_NOT_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7ff]")


def detect(text: str, fallback: str) -> str:
    """The language of most of the text. Short or doubtful text takes the fallback."""
    sample = _UNREADABLE.sub(" ", _sample(text))
    reliable, letters, ((_name, code, _share, _score), *_others) = pycld2.detect(sample, isPlainText=True)
    language: str = _CURRENT_CODES.get(code, code)
    if not reliable or language == "un" or len(language) > 3:
        return fallback
    if letters < SURE_LETTERS and not _NOT_LATIN.search(sample):
        return fallback if language not in ANALYSED or {language, fallback} <= RELATIVES else language
    return language


def typed_language(text: str) -> str:
    """The code for a language as a person gives it: `sl`, `SL`, `sl-SI`, `slv` or `Slovenian`."""
    typed = re.split("[-_]", text.strip().lower())[0]
    codes = {name.lower(): _CURRENT_CODES.get(code, code) for name, code in pycld2.LANGUAGES} | _OTHER_NAMES
    if typed in codes.values():
        return typed
    if typed in codes:
        return str(codes[typed])
    raise Refusal(_("“%(text)s” is not a language code. Use one such as sl, hr or en.") % {"text": text[:40]})


def _sample(text: str) -> str:
    """Parts from all over the text, since an abstract or a notice in another language often comes first."""
    if len(text) <= SAMPLE:
        return text
    return " ".join(text[start : start + SAMPLE // 4] for start in range(0, len(text) - 3, len(text) // 4))
