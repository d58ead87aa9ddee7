"""Tells a body from a person, and splits a person's name.

nameparser finds titles, particles and generations. It takes every name for a person's, and a third word for a middle
name, so those two decisions are made here, from dictionaries and a list of given names.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ingest.metadata.names import vocabulary
from ingest.metadata.names.vocabulary import BODY_WORD, given_name, is_common_word, is_country, is_proper_noun
from ingest.text.words import clean

if TYPE_CHECKING:
    from nameparser import ParsedName, Parser

LONGEST_PERSONAL_NAME = 120
MOST_WORDS = 4
"""In a person's name, without initials and particles."""
LANGUAGES_OF_TWO_SURNAMES = ("sl", "hr", "bs", "sr", "es")
LANGUAGES_OF_SURNAME_FIRST = ("sl", "hr", "bs", "sr", "hu")
"""Where lists and signatures often put the surname first, without a comma."""
FREQUENT = 3
"""The frequency from which a given name outweighs the common word that is spelt like it."""
INITIALS = re.compile(r"(?:[^\W\d_]\.-?)+|[^\W\d_]")
WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
CONJUNCTION = re.compile(r" (?:in|and|und|ter|&) |[;/] ?")


class NameKind(Enum):
    PERSON = auto()
    BODY = auto()
    UNKNOWN = auto()
    """A nickname, initials, several people, or a name that could be either. It is never inverted."""


@dataclass(frozen=True, slots=True)
class AuthorName:
    family: str
    """A person's surname, or any other name whole."""
    given: str = ""
    generation: str = ""
    """Such as `Jr.` or `ml.`."""
    kind: NameKind = NameKind.PERSON

    @property
    def direct(self) -> str:
        return " ".join(filter(None, (self.given, self.family, self.generation)))

    @property
    def inverted(self) -> str:
        return ", ".join(filter(None, (self.family, self.given, self.generation)))


def body(name: str) -> AuthorName:
    return AuthorName(name, kind=NameKind.BODY)


def parse_name(text: str, language: str, publishers: Sequence[str] = ()) -> AuthorName:
    """Read the name of an author, as a page in this language gives it.

    The name of the page's own site or publisher stays whole, even if it looks like a person's: `Morgan Stanley`.
    """
    text = " ".join(clean(text).split())
    name = _parse(text, language.lower().partition("-")[0])
    if name.kind is not NameKind.BODY and text in publishers:
        return AuthorName(text, kind=NameKind.UNKNOWN) if name.kind is NameKind.PERSON else body(text)
    return name


@lru_cache(maxsize=4096)
def _parse(text: str, language: str) -> AuthorName:
    unknown = AuthorName(text, kind=NameKind.UNKNOWN)
    if len(text) > LONGEST_PERSONAL_NAME or "@" in text or not WORD.search(text):
        return unknown
    if len(text.split()) == 1 and "," not in text:
        is_acronym = text.isalpha() and text.isupper() and len(text) > 2 and not given_name(text)
        return body(text) if is_acronym or _names_a_body(text) else unknown
    if vocabulary.has_legal_form(text):
        return body(text)
    parsed = _parser(language).parse(text)
    particles = {token.text for token in parsed.tokens if "particle" in token.tags}
    written = _without_titles(parsed)
    words = [word for word in written.replace(",", " ").split() if word not in particles or word.istitle()]
    spelt_out = [word for word in words if not INITIALS.fullmatch(word)]
    surname, comma, forenames = (part.strip() for part in written.partition(","))
    is_heading = bool(comma) and len(surname.split()) == 1 and all(map(_is_forename, forenames.split()))
    if not is_heading and _names_a_body(written):
        return body(text)
    if not spelt_out or len(words) < 2 or _lists_people(written):
        return unknown
    if "&" in words:
        return body(text)
    if len(spelt_out) > MOST_WORDS or not all(WORD.fullmatch(word) and word != word.lower() for word in spelt_out):
        is_phrase = any(is_common_word(word, language) for word in spelt_out) and not _opens_as_person(words, language)
        return body(text) if is_phrase else unknown
    if comma:
        # In `Ana Novak, Reuters` and `Koper, Slovenija`, the comma leads to no given name.
        is_apposition = _is_whole_name(surname) or is_country(forenames)
        if "," in forenames or (is_apposition and not _is_forename(forenames.split()[0])):
            return unknown
        return AuthorName(surname, forenames, parsed.generation)
    if cut := _surname_first(written.split(), language):
        return AuthorName(" ".join(written.split()[:cut]), " ".join(written.split()[cut:]), parsed.generation)
    if INITIALS.fullmatch(words[-1]):
        return unknown
    kind = NameKind.PERSON if "." in parsed.title else _kind_of(words, language)
    if kind is not NameKind.PERSON:
        return AuthorName(text, kind=kind)
    cut = _surname_start(written.split(), particles, language)
    return AuthorName(" ".join(written.split()[cut:]), " ".join(written.split()[:cut]), parsed.generation)


@cache
def _parser(language: str) -> "Parser":
    from nameparser import Parser, locales, parser_for

    return parser_for(locales.SL) if language == "sl" else Parser()


def _without_titles(parsed: "ParsedName") -> str:
    """Return the name as written, without titles, degrees, years of life and a generation.

    To nameparser, `General` in `General Electric` is a title too. So a word goes only if it is abbreviated, or if the
    rest begins as a person's name does.
    """
    from nameparser import Role

    text, is_person = parsed.original, bool(parsed.given and _is_forename(parsed.given))
    for token in sorted(parsed.tokens, key=lambda token: token.span or (0, 0), reverse=True):
        is_extra = token.role in (Role.TITLE, Role.SUFFIX) and not _names_a_body(token.text)
        if token.span and is_extra and (is_person or token.text.endswith(".")):
            text = text[: token.span[0]] + text[token.span[1] :]
    return ", ".join(filter(None, (" ".join(part.split()) for part in text.split(","))))


def _names_a_body(text: str) -> bool:
    return any(BODY_WORD.fullmatch(word) for word in re.findall(r"\w+", text.lower()))


def _is_forename(word: str) -> bool:
    return bool(INITIALS.fullmatch(word) or given_name(word))


def _is_usual_forename(word: str) -> bool:
    """Tell whether a word is more likely a given name than a surname. `Novak` is one, but rarely."""
    name = given_name(word)
    if name is None:
        return bool(INITIALS.fullmatch(word))
    return (
        name.frequency_in() > 5
        or name.frequency_in("slovenia") > FREQUENT
        or name.frequency_in(*vocabulary.COUNTRIES_OF_MIDDLE_NAMES) > 0
    )


def _is_whole_name(text: str) -> bool:
    words = text.split()
    return len(words) > 1 and words[0][0].isupper() and _is_forename(words[0]) and not _is_usual_forename(words[-1])


def _lists_people(text: str) -> bool:
    """Tell whether the text is a byline of several, such as `Ana Novak, Bor Kos`."""
    parts = [part.split() for part in CONJUNCTION.sub(",", text).split(",")]
    return (
        len(parts) > 1
        and all(len(part) > 1 and _is_forename(part[0]) for part in parts)
        and ("," not in text or any(_is_whole_name(" ".join(part)) for part in parts[1:]))
    )


def _opens_as_person(words: Sequence[str], language: str) -> bool:
    """Tell whether the first word is a given name, rather than a common word that somebody somewhere is named."""
    name = given_name(words[0])
    if name is None:
        return bool(INITIALS.fullmatch(words[0])) and "." in words[0]
    is_used_here = language != "sl" or name.frequency_in("slovenia", *vocabulary.COUNTRIES_OF_MIDDLE_NAMES) >= FREQUENT
    return (name.frequency_in() >= FREQUENT and is_used_here) or not is_common_word(words[0], language)


def _surname_first(words: Sequence[str], language: str) -> int:
    """Count the words of a surname that stands first without a comma: `Novak A.`, `NOVAK Ana`, `Horvat Mojca`."""
    for cut in range(1, len(words)):
        surname, rest = words[:cut], words[cut:]
        if not all(map(_is_forename, rest)) or any(map(INITIALS.fullmatch, surname)):
            continue
        name, leads = given_name(rest[0]), _is_usual_forename(surname[0])
        if all(map(INITIALS.fullmatch, rest)):
            return 0 if leads else cut
        if "".join(surname).isupper() and not rest[0].isupper() and is_proper_noun(surname[0], language):
            return cut
        is_local = name is not None and name.frequency_in("slovenia", "croatia", "hungary") >= FREQUENT
        if language in LANGUAGES_OF_SURNAME_FIRST and is_local and not leads:
            return cut if all(is_proper_noun(word, language) for word in surname) else 0
    return 0


def _kind_of(words: Sequence[str], language: str) -> NameKind:
    """Decide what a few capitalised words name."""
    if _opens_as_person(words, language):
        return NameKind.PERSON
    common = [is_common_word(word, language) for word in words]
    if given_name(words[0]) and not any(common[1:]) and not any(map(is_country, words)):
        return NameKind.UNKNOWN if language == "sl" else NameKind.PERSON  # `Kino Šiška`, but `Poppy Reid`.
    proper = [is_proper_noun(word, language) for word in words]
    if any(INITIALS.fullmatch(word) and "." in word for word in words[1:]):
        return NameKind.PERSON
    only_common = any(is_common and not is_proper for is_common, is_proper in zip(common, proper, strict=True))
    if only_common or (all(common) and not all(proper)) or any(map(is_country, words)):
        return NameKind.BODY
    is_acronym = any(word.isupper() for word in words[:-1]) and not words[-1].isupper()
    if is_acronym or (common[0] and proper[-1] and len(words) > 2):
        return NameKind.BODY
    # No list has every given name, so a first word that no dictionary knows either is taken for one.
    return NameKind.UNKNOWN if common[0] or proper[0] else NameKind.PERSON


def _surname_start(words: Sequence[str], particles: set[str], language: str) -> int:
    """Return the index of the first word of the surname, in a name that begins with the given names."""
    first = given_name(words[0])
    two_surnames = _has_two_surnames(words, first, language)
    for at, word in enumerate(words[1:-1], 1):
        if word in particles:
            return at
        if two_surnames and not INITIALS.fullmatch(word) and not _is_second_forename(word, first):
            return at
    return len(words) - 1


def _has_two_surnames(words: Sequence[str], first: vocabulary.GivenName | None, language: str) -> bool:
    """Tell whether a name is from where people have two surnames: by its given name, or else by the page's language."""
    if re.search("[čšžćđ]", " ".join(words).lower()):
        return True
    here = first.frequency_in(*vocabulary.COUNTRIES_OF_TWO_SURNAMES) if first else 0
    there = first.frequency_in(*vocabulary.COUNTRIES_OF_MIDDLE_NAMES) if first else 0
    return here > there if abs(here - there) >= FREQUENT else language in LANGUAGES_OF_TWO_SURNAMES


def _is_second_forename(word: str, first: vocabulary.GivenName | None) -> bool:
    """Tell `Ana Marija Novak` from `Ana Novak Kos`: both given names are usual ones, and of one sex."""
    name = given_name(word)
    if name is None or first is None:
        return name is not None
    return word.lower() in ("maria", "marija", "maría") or (_is_usual_forename(word) and bool(name.sexes & first.sexes))
