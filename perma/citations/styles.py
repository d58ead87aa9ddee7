"""Citations and bibliographies, in the four built-in styles and in those that the library has added."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, product
from string import ascii_lowercase

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from perma.citations.built_in_styles import BUILT_IN_STYLES, order_of
from perma.citations.csl.style_files import AddedStyle, added_styles
from perma.citations.markup import as_html, as_text
from perma.citations.works import LANGUAGES, CitedWork

__all__ = ["LANGUAGES", "Citation", "bibliography", "citations", "citations_in", "styles"]


@dataclass(frozen=True, slots=True)
class Citation:
    style: str
    name: str
    language: str
    marked: str
    href: str
    position: int = 0
    """The work's index among those that were given."""

    @property
    def text(self) -> str:
        return as_text(self.marked)

    @property
    def html(self) -> str:
        return as_html(self.marked, self.href)

    @property
    def anchor(self) -> str:
        """Its id on a link's page, where an added style's key could be any other element's."""
        return self.style if self.style in BUILT_IN_STYLES else f"style-{self.style}"


def styles() -> dict[str, str]:
    """Return the styles' names by their keys."""
    return {key: style.name for offered in (BUILT_IN_STYLES, added_styles()) for key, style in offered.items()}


def citations(work: CitedWork, language: str) -> list[Citation]:
    """Cite one work in every style."""
    built_in = [bibliography([work], key, language)[0] for key in BUILT_IN_STYLES]
    return built_in + [found for style in added_styles().values() for found in citations_in(style, work, language)]


def citations_in(style: AddedStyle, work: CitedWork, language: str) -> list[Citation]:
    """Cite one work in an added style. A style of footnotes gives the note too, under the key `KEY.note`."""
    written_in, entry, note = _rendered(style, work, language)
    found = [Citation(style.key, style.name, written_in, entry, work.passage_link)]
    if note and note != entry:
        name = _("%(style)s, footnote") % {"style": style.name}
        found.insert(0, Citation(f"{style.key}.note", name, written_in, note, work.passage_link))
    return found


def bibliography(works: Sequence[CitedWork], style: str, language: str) -> list[Citation]:
    """Return an entry for each work, in the style's order.

    A page that is cited at several places is one source. Its works stand together, with one entry and no pinpoint.
    """
    by_page = defaultdict(list)
    for at, work in enumerate(works):
        by_page[replace(work, pinpoint="", quote="")].append(at)
    groups = list(by_page.values())
    entries = _entries([_source_of([works[at] for at in group]) for group in groups], style, language)
    return [replace(entry, position=at) for entry in entries for at in groups[entry.position]]


def _source_of(places: Sequence[CitedWork]) -> CitedWork:
    first = places[0]
    if all(work.pinpoint == first.pinpoint for work in places):
        return first
    return replace(first, url=first.page_url, pinpoint="", quote="")


def _entries(works: Sequence[CitedWork], style: str, language: str) -> list[Citation]:
    if built_in := BUILT_IN_STYLES.get(style):
        name, order = built_in.name, order_of(works, style, language)
        letters = _year_suffixes(works, order)
        entries = [built_in.write(works[at], language == "sl", letters[at]) for at in order]
    elif added := added_styles().get(style):
        processor = added.processor(language)
        name, order, language = added.name, processor.order(works), processor.language
        letters = _year_suffixes(works, order if processor.adds_year_suffixes else [])
        entries = [processor.entry(works[at], number, letters[at]) for number, at in enumerate(order, 1)]
    else:
        raise Refusal(_("The library has no style “%(key)s”.") % {"key": style[:100]})
    return [
        Citation(style, name, language, entry, works[at].passage_link, at)
        for at, entry in zip(order, entries, strict=True)
    ]


@lru_cache(maxsize=512)
def _rendered(style: AddedStyle, work: CitedWork, language: str) -> tuple[str, str, str]:
    processor = style.processor(language)
    return processor.language, processor.entry(work), processor.note(work) if processor.has_notes else ""


def _year_suffixes(works: Sequence[CitedWork], order: Sequence[int]) -> defaultdict[int, str]:
    """Letter the works that share their authors and year, as in 2020a and 2020b."""
    alike = defaultdict(list)
    for at in order:
        alike[works[at].authors or works[at].title, works[at].issued[:1]].append(at)
    lettered = (zip(group, _letters(), strict=False) for group in alike.values() if len(group) > 1)
    return defaultdict(str, (pair for pairs in lettered for pair in pairs))


def _letters() -> Iterator[str]:
    return ("".join(letters) for length in count(1) for letters in product(ascii_lowercase, repeat=length))
