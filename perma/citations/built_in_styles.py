"""APA 7, Chicago 18, MLA 9 and ISO 690 for an archived web page, in English and in Slovene.

They are written out here because the published CSL styles have English built in, under any processor: APA dates a
Slovene entry “2020, marec 5”, and ISO 690 says “Available from”. Tests compare their English with the published styles.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ingest.metadata.months import month_name, slovene_genitive
from ingest.metadata.names.parser import AuthorName
from perma.citations.collation import sort_key
from perma.citations.markup import ITALIC, LINK
from perma.citations.works import CitedWork

ARTICLE = re.compile("^(?:The|An?) ")


class BuiltInStyle(NamedTuple):
    name: str
    write: Callable[[CitedWork, bool, str], str]
    """Takes a work, whether to write Slovene, and the letter that tells it from others of the same author and year."""


def order_of(works: Sequence[CitedWork], style: str, language: str) -> list[int]:
    """Return the works' indexes by what their entries begin with. APA then goes by date, and the others by title."""

    def place(at: int) -> tuple[object, ...]:
        work = works[at]
        title = ARTICLE.sub("", work.title) if work.language.startswith("en") else work.title
        names = [(name.family if name.given else ARTICLE.sub("", name.family), name.given) for name in work.authors]
        opening = names or [((style == "chicago" and _site(work)) or title, "")]
        date = work.issued if style == "apa" else ()
        return [sort_key(text, language) for pair in opening for text in pair], date, sort_key(title, language)

    return sorted(range(len(works)), key=place)


def _apa(work: CitedWork, slovene: bool, letter: str) -> str:
    names = [_with_initials(name) for name in work.authors]
    two_bodies = len(names) == 2 and not work.authors[0].given
    authors = _listed(names, " in " if slovene else " & " if two_bodies else ", & ")
    if slovene:
        issued, archived = _in_numbers(work.issued) + letter, f"arhivirano {_in_numbers(_captured(work))} na"
    else:
        month_and_day = " ".join([*(month_name(month, "en") for month in work.issued[1:2]), *map(str, work.issued[2:])])
        issued = ", ".join(filter(None, [*(f"{year}{letter}" for year in work.issued[:1]), month_and_day]))
        archived = f"archived {_in_words(_captured(work), slovene)}, at"
    if not work.issued:
        issued = ("b. d." if slovene else "n.d.") + (letter and f"-{letter}")
    title = ITALIC(work.title)
    head = [authors, f"({issued})", title] if authors else [title, f"({issued})"]
    return f"{_sentences(*head, _site(work))} {work.cited_url} ({archived} {LINK(work.cited_link)})"


def _chicago(work: CitedWork, slovene: bool, _letter: str) -> str:
    names = work.authors if len(work.authors) <= 6 else work.authors[:3]
    written = [name.direct if at else name.inverted for at, name in enumerate(names)]
    more = ", ".join(written) + (" idr." if slovene else ", et al.")
    authors = more if names != work.authors else _listed(written, ", in " if slovene else ", and ")
    day = _in_words(_captured(work), slovene, genitive=True)
    archived = f"Arhivirano {day} na" if slovene else f"Archived {day}, at"
    source = ", ".join(filter(None, [authors and _site(work), _publisher(work), _in_words(work.issued, slovene)]))
    head = _sentences(authors or _site(work), _quoted(work.title, slovene), source)
    return f"{head} {work.cited_url}. {archived} {LINK(work.cited_link)}."


def _mla(work: CitedWork, slovene: bool, _letter: str) -> str:
    def day(parts: Sequence[int]) -> str:
        if slovene:
            return _in_words(parts, slovene)
        return " ".join([*map(str, parts[2:]), *map(_mla_month, parts[1:2]), *map(str, parts[:1])])

    written = [name.direct if at else name.inverted for at, name in enumerate(work.authors)]
    if len(written) > 2:
        written = [written[0] + (", idr." if slovene else ", et al.")]
    authors = "" if work.is_by(work.site) else _listed(written, ", in " if slovene else ", and ")
    source = ", ".join(filter(None, [ITALIC(work.site), _publisher(work), day(work.issued), work.cited_url]))
    archive = f"{ITALIC(work.archive)}, {day(_captured(work))}, {LINK(work.cited_link)}"
    return f"{_sentences(authors, _quoted(work.title, slovene))} {source}. {archive}."


def _iso690(work: CitedWork, slovene: bool, _letter: str) -> str:
    written = [replace(name, family=name.family.upper()).inverted for name in work.authors]
    authors = _listed(written, " in " if slovene else " and ", "; ")
    issued = _in_numbers(work.issued) if slovene else work.issued_iso
    medium, source = (
        "na spletu" if slovene else "online",
        ", ".join(filter(None, [work.site, _publisher(work), issued])),
    )
    head = _sentences(authors, f"{ITALIC(work.title)} [{medium}]", source)
    url, link = work.cited_url, LINK(work.cited_link)
    if slovene:
        return f"{head} Dostopno na: {url}. Arhivirana kopija: {link} [citirano {_in_numbers(_captured(work))}]."
    return f"{head} Available from: {url}. Archived copy: {link} [viewed {work.captured.isoformat()}]."


BUILT_IN_STYLES = {
    "apa": BuiltInStyle("APA", _apa),
    "chicago": BuiltInStyle("Chicago", _chicago),
    "mla": BuiltInStyle("MLA", _mla),
    "iso690": BuiltInStyle("ISO 690", _iso690),
}


def _sentences(*parts: str) -> str:
    return " ".join(part if re.search(f"[.?!][”«{ITALIC.end}]?$", part) else f"{part}." for part in parts if part)


def _listed(names: Sequence[str], last: str, between: str = ", ") -> str:
    return last.join(filter(None, [between.join(names[:-1]), *names[-1:]]))


def _with_initials(name: AuthorName) -> str:
    given = re.sub(r"(\w)[\w'’]*\.?", _initial, name.given.replace(".", ". "))
    return replace(name, given=" ".join(given.split()).replace(" -", "-")).inverted


def _initial(word: re.Match[str]) -> str:
    """Shorten a given name, but not the particle in `Beethoven, Ludwig van`."""
    return word[0] if word[0].islower() else f"{word[1]}."


def _publisher(work: CitedWork) -> str:
    """Return the publisher's name, unless the author already gives it."""
    return "" if work.is_by(work.publisher) else work.publisher


def _site(work: CitedWork) -> str:
    """Return the site's name, unless the author or the title already gives it."""
    return "" if work.is_by(work.site) or work.title == work.site else work.site


def _quoted(title: str, slovene: bool) -> str:
    if slovene:
        return f"»{title}«"
    return f"“{_sentences(title.replace('“', '‘').replace('”', '’'))}”"


def _captured(work: CitedWork) -> tuple[int, ...]:
    return work.captured.year, work.captured.month, work.captured.day


def _mla_month(number: int) -> str:
    name = month_name(number, "en")
    return name if len(name) <= 4 else f"{name[: 4 if number == 9 else 3]}."


def _in_numbers(parts: Sequence[int]) -> str:
    return ". ".join(map(str, reversed(parts))) if len(parts) == 3 else _in_words(parts, slovene=True)


def _in_words(parts: Sequence[int], slovene: bool, *, genitive: bool = False) -> str:
    if len(parts) < 2:
        return "".join(map(str, parts))
    month = slovene_genitive(parts[1]) if slovene and genitive else month_name(parts[1], "sl" if slovene else "en")
    if len(parts) == 3:
        return f"{parts[2]}. {month} {parts[0]}" if slovene else f"{month} {parts[2]}, {parts[0]}"
    return f"{month} {parts[0]}"
