"""What is known of the single words of a name. Each source is loaded when it is first asked."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from babel import Locale

DICTIONARIES = {"de": "de", "es": "es", "fr": "fr", "it": "it", "hr": "hbs", "bs": "hbs", "sr": "hbs"}
"""The dictionary that is asked for a page's language, besides the Slovene and the English one."""
COUNTRIES_OF_TWO_SURNAMES = ("slovenia", "croatia", "serbia", "spain")
COUNTRIES_OF_MIDDLE_NAMES = ("great_britain", "ireland", "usa", "germany", "france", "sweden")
BODY_WORD = re.compile(
    r"ministr\w+|vlada|urad|uprava|občina|univerz\w+|fakultet\w*|in[sš]titut\w*|zavod|društvo|knjižnica|muzej|gledališče"
    r"|agenc(?:ija|y|e|ia)|zveza|zbor|zbornica|sodišče|uredništvo|republika|cent(?:er|re|ar|ro)|šola|gimnazija|radio"
    r"|založba|komisija|združenje|fundacija|ustanova|sklad|galerija|skupina|klub|stranka|služba|akademija"
    r"|universi\w+|college|school|academy|library|museum|gallery|ministry|department|association|society|council"
    r"|foundation|office|staff|team|editors?|news|press|times|media|group|commission|committee|organi[sz]ation"
    r"|international|national|company|network|project|journal|magazine|review|hospital|services?|authority|government"
    r"|\w*(?:ministerium|verband|verein|stiftung|gesellschaft|zeitung|redaktion|agentur|anstalt|gericht|zentrum|verlag"
    r"|bundesamt|landesamt|schule|bibliothek|gemeinde|behörde)|stadt|landkreis"
)
"""Nouns that name a kind of body and are hardly anybody's surname. The list is model-written."""

_SLOVENE_NAMES = """
ajda alja aljaž anej anže ažbe bine bor brina črt domen ela enej gaber gaja gal gašper hana iva iza jaka jaša julija
jure kaja klemen lan lana lara lenart lev lia lina lovro maj manca maša matevž matic medeja mia mila nace nal neja nejc
neli nik nika nuša oskar pia pika rene rok svit taj taja tajda teo tevž tia tian tilen tim tinkara tit tjaš tjaša ula
urban urh val vid vita zala zarja zoja žak žan žana žiga živa
"""
RECENT_SLOVENE_NAMES = frozenset(_SLOVENE_NAMES.split())
"""The list of given names is from 2008, and has few of the names that young Slovenes bear. These are model-written."""


@dataclass(frozen=True, slots=True)
class GivenName:
    sexes: frozenset[str]
    frequencies: Mapping[str, int]
    """By country, from 1 (rare) to 13; each step doubles the share of people."""

    def frequency_in(self, *countries: str) -> int:
        """Return the highest frequency in these countries, or else in any."""
        return max((self.frequencies.get(country, 0) for country in countries or self.frequencies), default=0)


def given_name(word: str) -> GivenName | None:
    """Look a word up among given names. Of `Karl-Heinz`, the first half is enough."""
    word, detector = word.lower().partition("-")[0], _given_names()
    by_sex = detector.names.get(word, {})
    frequencies = {"slovenia": 6} if word in RECENT_SLOVENE_NAMES else {}
    for digits in by_sex.values():
        for country, digit in zip(detector.COUNTRIES, digits, strict=False):
            if digit.isalnum():
                frequencies[country] = max(int(digit, 16), frequencies.get(country, 0))
    sexes = "".join({"male": "m", "female": "f"}.get(sex, "fm") for sex in by_sex)
    return GivenName(frozenset(sexes or "fm"), frequencies) if frequencies else None


def is_common_word(word: str, language: str) -> bool:
    """Tell whether a dictionary has the word in lower case: `sodišče`, but also `kos` and `smith`."""
    return any(dictionary.get(word.lower(), "").islower() for dictionary in _dictionaries(language))


def is_proper_noun(word: str, language: str) -> bool:
    """Tell whether a dictionary has the word with a capital: `Kos`, `Stanford`, and any German noun."""
    return any(dictionary.get(word.capitalize(), "").istitle() for dictionary in _dictionaries(language))


def is_country(word: str) -> bool:
    return word.capitalize() in _countries()


def has_legal_form(name: str) -> bool:
    """Tell whether a name, or a part of it between commas, ends in a company's legal form: `GmbH`, `d. o. o.`."""
    from cleanco import basename

    for part in re.sub(r"(?<=\b[a-z]\.) (?=[a-z]\.)", "", name.replace("D. O. O.", "d.o.o.")).split(","):
        form = part.strip()[len(basename(part.strip())) :].strip()
        # `Sa` and `Teo` are names too, and `A.G.` after a comma is a person's initials.
        is_name = form.isalpha() and form.istitle() and form not in ("Inc", "Ltd", "Limited", "Corp", "Corporation")
        is_initials = form == part.strip() and form.isupper() and "." in form
        if any(map(str.isalpha, form)) and not is_name and not is_initials:
            return True
    return False


@cache
def _given_names() -> Any:
    from gender_guesser.detector import Detector

    return Detector(case_sensitive=False)


def _dictionaries(language: str) -> Iterator[Mapping[str, str]]:
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

    for code in filter(None, ("sl", "en", DICTIONARIES.get(language))):
        yield LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(code)


@cache
def _countries() -> frozenset[str]:
    return frozenset(name for language in ("sl", "en") for name in Locale(language).territories.values())
