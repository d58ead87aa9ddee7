"""APA 7, Chicago 18, MLA 9 and ISO 690, for an archived web page.

They are written out here because citeproc-py with the published CSL styles capitalises Slovene titles and addresses
("Lutke V Mestu", "Https://"), and dates Slovene as English ("2020, marec 5").
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

from ingest.metadata.months import month_name, slovene_genitive
from perma.citations.works import AuthorName, CitedWork

ITALICS = "\0"
"""The mark on both sides of italic text. No stored text contains it."""
LANGUAGES = ("sl", "en")


@dataclass(frozen=True, slots=True)
class Citation:
    style: str
    marked: str
    position: int = 0
    """The work's index among those that were given."""

    @property
    def name(self) -> str:
        return STYLES[self.style][0]

    @property
    def text(self) -> str:
        return self.marked.replace(ITALICS, "")

    @property
    def html(self) -> str:
        return re.sub(f"{ITALICS}(.*?){ITALICS}", r"<i>\1</i>", escape(self.marked))


def citations(work: CitedWork, language: str) -> list[Citation]:
    return [Citation(style, write(work, language == "sl")) for style, (_name, write) in STYLES.items()]


def styles() -> dict[str, str]:
    """Return the styles' names by their keys."""
    return {style: name for style, (name, _write) in STYLES.items()}


def bibliography(works: Sequence[CitedWork], style: str, language: str) -> list[Citation]:
    """Return an entry for each work, in the style's order."""
    written = (Citation(style, STYLES[style][1](work, language == "sl"), at) for at, work in enumerate(works))
    return sorted(written, key=lambda citation: citation.text)


def _apa(work: CitedWork, slovene: bool) -> str:
    authors = _listed([_with_initials(name) for name in work.authors], " in " if slovene else ", & ")
    if slovene:
        issued, archived = _in_numbers(work.issued) or "b. d.", f"arhivirano {_in_numbers(_captured(work))} na"
    else:
        month_and_day = " ".join([*(month_name(month, "en") for month in work.issued[1:2]), *map(str, work.issued[2:])])
        issued = ", ".join(filter(None, [*map(str, work.issued[:1]), month_and_day])) or "n.d."
        archived = f"archived {_in_words(_captured(work), slovene)}, at"
    title = _italic(work.title)
    head = [authors, f"({issued})", title] if authors else [title, f"({issued})"]
    return f"{_sentences(*head, _site(work))} {work.url} ({archived} {work.link})"


def _chicago(work: CitedWork, slovene: bool) -> str:
    names = work.authors if len(work.authors) <= 6 else work.authors[:3]
    written = [name.direct if at else name.inverted for at, name in enumerate(names)]
    more = ", ".join(written) + (" idr." if slovene else ", et al.")
    authors = more if names != work.authors else _listed(written, ", in " if slovene else ", and ")
    day = _in_words(_captured(work), slovene, genitive=True)
    archived = f"Arhivirano {day} na" if slovene else f"Archived {day}, at"
    head = _sentences(
        authors, _quoted(work.title, slovene), _site(work), _publisher(work), _in_words(work.issued, slovene)
    )
    return f"{head} {work.url}. {archived} {work.link}."


def _mla(work: CitedWork, slovene: bool) -> str:
    def day(parts: Sequence[int]) -> str:
        if slovene:
            return _in_words(parts, slovene)
        return " ".join([*map(str, parts[2:]), *map(_mla_month, parts[1:2]), *map(str, parts[:1])])

    written = [name.direct if at else name.inverted for at, name in enumerate(work.authors)]
    if len(written) > 2:
        written = [written[0] + (", idr." if slovene else ", et al.")]
    authors = "" if work.authors == (AuthorName(work.site),) else _listed(written, ", in " if slovene else ", and ")
    source = ", ".join(filter(None, [_italic(work.site), _publisher(work), day(work.issued), work.url]))
    archive = f"{_italic(work.archive)}, {day(_captured(work))}, {work.link}"
    return f"{_sentences(authors, _quoted(work.title, slovene))} {source}. {archive}."


def _iso690(work: CitedWork, slovene: bool) -> str:
    written = [AuthorName(name.family.upper(), name.given).inverted for name in work.authors]
    authors = _listed(written, " in " if slovene else " and ", "; ")
    issued = _in_numbers(work.issued) if slovene else work.issued_iso
    medium, source = (
        "na spletu" if slovene else "online",
        ", ".join(filter(None, [work.site, _publisher(work), issued])),
    )
    head = _sentences(authors, f"{_italic(work.title)} [{medium}]", source)
    if slovene:
        cited = _in_numbers(_captured(work))
        return f"{head} Dostopno na: {work.url}. Arhivirana kopija: {work.link} [citirano {cited}]."
    return f"{head} Available from: {work.url}. Archived copy: {work.link} [viewed {work.captured.isoformat()}]."


STYLES: dict[str, tuple[str, Callable[[CitedWork, bool], str]]] = {
    "apa": ("APA", _apa),
    "chicago": ("Chicago", _chicago),
    "mla": ("MLA", _mla),
    "iso690": ("ISO 690", _iso690),
}


def _sentences(*parts: str) -> str:
    return " ".join(part if re.search(f"[.?!][”«{ITALICS}]?$", part) else f"{part}." for part in parts if part)


def _listed(names: Sequence[str], last: str, between: str = ", ") -> str:
    return last.join(filter(None, [between.join(names[:-1]), *names[-1:]]))


def _with_initials(name: AuthorName) -> str:
    given = re.sub(r"(\w)[\w'’]*\.?", r"\1.", name.given.replace(".", ". "))
    return AuthorName(name.family, " ".join(given.split()).replace(" -", "-")).inverted


def _publisher(work: CitedWork) -> str:
    """Return the publisher's name, unless the author already gives it."""
    return "" if work.authors == (AuthorName(work.publisher),) else work.publisher


def _site(work: CitedWork) -> str:
    """Return the site's name, unless the author or the title already gives it."""
    return "" if work.authors == (AuthorName(work.site),) or work.title == work.site else work.site


def _italic(text: str) -> str:
    return f"{ITALICS}{text}{ITALICS}"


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
