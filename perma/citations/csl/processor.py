"""Renders cited works in one CSL style and one language."""

import re
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from citeproc import LANGUAGE_NAMES, LOCALES_PATH, PRIMARY_DIALECTS
from citeproc.source import Date, Name, Reference
from lxml import etree

from perma.citations.collation import sort_key
from perma.citations.csl import typography
from perma.citations.csl.elements import NAMESPACE, Rendering, element_classes
from perma.citations.exports import csl_item
from perma.citations.markup import LINK, MARKS
from perma.citations.works import CitedWork

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
TEXT_VARIABLES = ("title", "container-title", "publisher", "language")


class Processor:
    """A loaded style. It holds the state of the entry being rendered, so threads must not share one."""

    def __init__(self, source: bytes, locale: str) -> None:
        self.language = locale.partition("-")[0]
        self._style = style = _parsed(source)
        for names in style.iter(_tag("names")):
            if names.find(_tag("name")) is None and (len(names) or names.getparent().tag != _tag("substitute")):
                names.insert(0, names.makeelement(_tag("name")))
        dialects = dict.fromkeys((locale, PRIMARY_DIALECTS.get(self.language), "en-US"))
        files = [
            _parsed(Path(LOCALES_PATH, f"locales-{name}.xml").read_bytes())
            for name in dialects
            if name in LANGUAGE_NAMES
        ]
        own = style.findall(_tag("locale"))
        style.locales = [part for name in (locale, self.language, None) for part in own if part.get(XML_LANG) == name]
        style.locales += files
        macros = {macro.get("name"): macro for macro in style.findall(_tag("macro"))}
        self._rendering = Rendering(
            style, macros, style.find(f".//{_tag('text')}[@variable='year-suffix']") is not None
        )
        # lxml forgets an element's Python attributes once nothing refers to it.
        self._elements = [element for root in (style, *files) for element in root.iter()]
        for element in self._elements:
            element.rendering = self._rendering
        self._notes = style.find(_tag("citation"))
        self._list = next(style.iterfind(_tag("bibliography")), self._notes)

    @property
    def has_notes(self) -> bool:
        """Whether the style cites in footnotes, and has another form for its bibliography."""
        return self._style.get("class") == "note" and self._list is not self._notes

    @property
    def adds_year_suffixes(self) -> bool:
        return bool(self._notes.get("disambiguate-add-year-suffix") == "true")

    def order(self, works: Sequence[CitedWork]) -> list[int]:
        """Return the works' indexes in the order of the style's bibliography. An empty key sorts last."""
        order, items = list(range(len(works))), [_item(work, number) for number, work in enumerate(works, 1)]
        keys = [] if self._list is self._notes else self._list.findall(f"{_tag('sort')}/{_tag('key')}")
        for key in reversed(keys):
            values = [self._sort_value(key, item) for item in items]
            order.sort(key=values.__getitem__, reverse=key.get("sort") == "descending")
            order.sort(key=lambda at: not values[at])
        return order

    def entry(self, work: CitedWork, number: int = 0, year_suffix: str = "") -> str:
        """Return a work's entry in the bibliography, or its note if the style has none. Number 0 is a work alone."""
        return self._rendered(self._list, work, number, year_suffix)

    def note(self, work: CitedWork) -> str:
        return self._rendered(self._notes, work, 0, "")

    def _begin(self, section: Any, item: Any, year_suffix: str = "") -> Rendering:
        rendering = self._rendering
        rendering.section, rendering.year_suffix, rendering.sort_options = section, year_suffix, None
        position = ["first"] if section.tag == _tag("citation") else []
        rendering.shape = frozenset([*(name.replace("_", "-") for name in item.reference), *position])
        rendering.shape |= {"year-suffix"} if year_suffix else set()
        rendering.language = item.reference.get("language", "").lower().partition("-")[0]
        rendering.printed, rendering.suppressed, rendering.macro_calls = [], set(), 0
        return rendering

    def _rendered(self, section: Any, work: CitedWork, number: int, year_suffix: str) -> str:
        item, layout = _item(work, number), section.find(_tag("layout"))
        self._begin(section, item, year_suffix)
        fields = [str(child.render(item) or "") for child in layout]
        if section.get("second-field-align") and fields[0]:
            fields[0] += " "
        text = typography.with_opening_capital(layout.format(layout.wrap(typography.joined(fields))))
        outer, inner = (
            [str(self._style.get_single_term(f"{side}-{kind}")) for side in ("open", "close")]
            for kind in ("quote", "inner-quote")
        )
        options = (part.get("punctuation-in-quote") for locale in self._style.locales for part in locale)
        inside = next(filter(None, options), "false") == "true"
        text = typography.with_quotation_marks(text, outer, inner, punctuation_inside=inside)
        return _with_addresses(re.sub(r"[ \n\t]+", " ", text).strip(), work)

    def _sort_value(self, key: Any, item: Any) -> tuple[str, ...]:
        rendering = self._begin(self._list, item)
        limits = {name.replace("names", "et-al"): value for name, value in key.items() if name.startswith("names-")}
        rendering.sort_options = {"name-as-sort-order": "all", **limits}
        if key.get("macro"):
            value = rendering.macros[key.get("macro")].render(item)
        else:
            value = item.reference.get(key.get("variable").replace("-", "_"))
        if isinstance(value, list):
            value = " ".join(part for name in value for part in name.parts()[1::-1] if part)
        text = value.sort_key() if isinstance(value, Date) else str(value or "")
        return sort_key(text.zfill(9) if text.isdecimal() else re.sub(f"[{typography.MARKS}]", "", text), self.language)


def _tag(name: str) -> str:
    return f"{{{NAMESPACE}}}{name}"


def _parsed(source: bytes) -> Any:
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities=False)
    parser.set_element_class_lookup(element_classes())
    return etree.fromstring(source, parser)


def _item(work: CitedWork, number: int) -> Any:
    """Return a work as citeproc-py takes it. Its own reader of CSL-JSON would obey a `<span>` in a title."""
    described = csl_item(work)
    reference = Reference(work.code, described["type"], URL=typography.ADDRESS)
    reference |= {name.replace("-", "_"): described[name] for name in TEXT_VARIABLES if name in described}
    for name in described.keys() & {"issued", "accessed"}:
        reference[name] = Date(**dict(zip(("year", "month", "day"), described[name]["date-parts"][0], strict=False)))
    if work.authors:
        reference["author"] = [Name(**name) for name in described["author"]]
    if number:
        reference["citation_number"] = str(number)
    return SimpleNamespace(reference=reference, has_locator=False)


def _with_addresses(text: str, work: CitedWork) -> str:
    """Fill in the original address, and add the permanent link in brackets, as the Bluebook does.

    CSL has only one address for a work. A style that prints none gets both at its end.
    """
    link = f" [{LINK(work.cited_link)}]"
    if typography.ADDRESS not in text:
        return f"{text} {work.cited_url}{link}".lstrip()
    text = re.sub(f"{typography.ADDRESS}[{MARKS}]*[>⟩›»]?", lambda found: found[0] + link, text, count=1)
    return text.replace(typography.ADDRESS, work.cited_url)
