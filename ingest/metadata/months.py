"""Month names, from Babel's CLDR data."""

import re
from functools import lru_cache

from babel import Locale, localedata

COMMON_LOCALES = ("tr", "es", "fr", "hu", "it", "sr", "sr_Latn", "hr", "de_AT", "de", "en_GB", "en", "sl")
"""Their months are read on a page in any language. Each costs a process about 1 MB."""
NOT_IN_CLDR = {"feber": 2, "fév": 2, "fevrier": 2, "maerz": 3, "mrz": 3, "aout": 8, "setiembre": 9, "studenog": 11,
               "decembre": 12}  # fmt: skip


def month_named(word: str, language: str) -> int | None:
    """Return a month's number. `language` decides a clash: listopad is 10 in Croatian and 11 in Polish."""
    return _months(language.partition("-")[0].lower()).get(word.lower())


def month_name(number: int, language: str) -> str:
    return str(Locale.parse(language).months["format"]["wide"][number])


def slovene_genitive(number: int) -> str:
    return _stem(month_name(number, "sl")).replace("uar", "uarj") + "a"


def _stem(name: str) -> str:
    """Drop the vowel that a South Slavic name loses when inflected: marec, marca. CLDR has only the nominative."""
    return re.sub("(?<=[bб])[aeа](?=[rр]$)|e(?=c$)|i$", "", name)


@lru_cache(maxsize=64)
def _months(language: str) -> dict[str, int]:
    inflected = {
        _stem(month_name(number, locale)) + ending: number
        for locale in ("sr", "sr_Latn", "bs", "sl")
        for number in range(1, 13)
        for ending in ("a", "ja", "u", "ju", "а")
    }
    listed = {
        name.lower().rstrip("."): number
        for locale in (*COMMON_LOCALES, language)
        if locale in localedata.locale_identifiers()
        for context in Locale.parse(locale).months.values()
        for number, name in (*context["abbreviated"].items(), *context["wide"].items())
    }
    return NOT_IN_CLDR | inflected | listed
