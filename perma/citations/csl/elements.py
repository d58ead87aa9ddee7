"""citeproc-py's elements, changed where they depart from CSL 1.0.2 on a web page's citation.

Left alone, it prints a title twice when that stands in for the author, shortens given names against
`initialize="false"`, sorts dates by the names of their months, and has no year suffixes. It also searches the style's
XML again for each macro, term and option, so those are remembered here.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from citeproc import model
from citeproc.source import VariableError
from lxml import etree

from perma.citations.csl import typography

NAMESPACE = "http://purl.org/net/xbiblio/csl"
TERM_FORMS = {"verb-short": "verb", "symbol": "short"}
"""The form to try when a locale lacks one. After these comes the long form."""
MAX_MACRO_CALLS = 20_000
"""For one entry. The largest published styles make a few hundred."""


class EndlessStyle(Exception):
    """A style whose macros call each other without end."""


@dataclass
class Rendering:
    """The state of one style, while it renders one entry."""

    style: Any
    macros: dict[str, Any]
    prints_year_suffix: bool
    """Whether the style places the suffix itself. If not, it follows the first year."""
    section: Any = None
    """The style's `citation` or `bibliography`."""
    shape: frozenset[str] = frozenset()
    """The variables that the entry has."""
    language: str = ""
    year_suffix: str = ""
    sort_options: dict[str, str] | None = None
    """Set while a sort key is made."""
    asked: int = 0
    printed: list[str] = field(default_factory=list)
    suppressed: set[str] = field(default_factory=set)
    substituting: int = 0
    macro_calls: int = 0
    remembered: dict[tuple[Any, ...], Any] = field(default_factory=dict)

    def ask(self, variable: str, item: Any) -> bool:
        """Tell whether a variable is there to be printed, and count it for the groups around it."""
        self.asked += 1
        if variable.replace("-", "_") not in item.reference or variable in self.suppressed:
            return False
        self.printed.append(variable)
        if self.substituting:
            self.suppressed.add(variable)
        return True


class Element:
    """What all elements share. `rendering` is set on each when the style is loaded."""

    rendering: Rendering

    def get_root(self) -> Any:
        return self.rendering.style

    def get_formatter(self) -> Any:
        return typography.FORMATTER

    def get_macro(self, name: str) -> Any:
        return self.rendering.macros[name]

    def get_term(self: Any, name: str, form: str | None = None, *args: Any, **options: Any) -> Any:
        key = (name, form, *args, *options.items())
        if key not in self.rendering.remembered:
            term = model.CitationStylesElement.get_term(self, name, form, *args, **options)
            if term is None and form:
                term = self.get_term(name, TERM_FORMS.get(form), *args, **options)
            self.rendering.remembered[key] = term
        return self.rendering.remembered[key]

    def case(self: Any, text: Any, language: str | None = None) -> Any:
        text_case = self.get("text-case")
        return typography.cased(str(text), text_case, self.rendering.language) if text_case and text else text

    def quote(self: Any, text: Any) -> Any:
        return typography.QUOTED(text) if self.get("quotes") == "true" else text

    def format(self: Any, text: Any) -> Any:
        return model.Formatted.format(self, text) if typography.FORMATTING & set(self.keys()) else str(text)

    def wrap(self: Any, text: Any) -> str | None:
        if text is None:
            return None
        block = " " if self.get("display") else ""
        return typography.joined([block, self.get("prefix", ""), str(text), self.get("suffix", ""), block])

    def join(self: Any, texts: Any, default_delimiter: str = "") -> str:
        return typography.joined(
            [str(text) for text in texts if text is not None], self.get("delimiter", default_delimiter)
        )

    def render_children(self: Any, item: Any, delimiter: str = "", **options: Any) -> str | None:
        texts = []
        for child in self:
            try:
                text = child.render(item, delimiter=delimiter) if isinstance(child, Choose) else child.render(item)
            except VariableError:
                continue
            if text:
                texts.append(str(text))
        return typography.joined(texts, delimiter) or None

    def render_group(self, item: Any, delimiter: str = "") -> str | None:
        """Render the children, unless they ask for variables and all of those are empty."""
        asked, printed = self.rendering.asked, len(self.rendering.printed)
        text = self.render_children(item, delimiter)
        if self.rendering.asked > asked and len(self.rendering.printed) == printed:
            return None
        if text:
            self.rendering.printed.append("")
        return text


class Macro(Element, model.Macro):  # type: ignore[misc]
    def render(self, item: Any, *args: Any, **options: Any) -> str | None:
        self.rendering.macro_calls += 1
        if self.rendering.macro_calls > MAX_MACRO_CALLS:
            raise EndlessStyle
        return self.render_group(item)


class Group(Element, model.Group):  # type: ignore[misc]
    def process(self, item: Any, **options: Any) -> str | None:
        return self.render_group(item, self.get("delimiter", ""))


class Choose(Element, model.Choose):  # type: ignore[misc]
    def render(self, item: Any, delimiter: str = "", **options: Any) -> str | None:
        key = (self, self.rendering.shape)
        if key not in self.rendering.remembered:
            self.rendering.remembered[key] = next((branch for branch in self if self._holds(branch, item)), None)
        branch = self.rendering.remembered[key]
        return None if branch is None else branch.render_children(item, delimiter)

    def _holds(self, branch: Any, item: Any) -> bool:
        """Test a branch. Each work is cited once and without a locator, and has no number or uncertain date."""
        results = []
        for name, values in branch.items():
            if name == "type":  # Styles list several types to mean any of them, even without `match="any"`.
                results.append(item.reference.type in values.split())
            elif name != "match":
                results += [
                    name in ("variable", "position") and word in self.rendering.shape for word in values.split()
                ]
        return {"any": any(results), "none": not any(results)}.get(branch.get("match"), all(results))


class Text(Element, model.Text):  # type: ignore[misc]
    def render(self, item: Any, **options: Any) -> Any:
        if macro := self.get("macro"):
            return self.markup(self.rendering.macros[macro].render(item), None)
        return super().render(item)

    def _term(self, item: Any) -> str:
        term = str(super()._term(item))
        return typography.TERM + term if term[:1].islower() else term

    def _variable(self, item: Any, context: Any) -> str | None:
        variable = self.get("variable")
        if variable == "year-suffix":
            return self.rendering.year_suffix
        variable = variable.removesuffix("-short")
        return item.reference[variable.replace("-", "_")] if self.rendering.ask(variable, item) else None


class Number(Element, model.Number):  # type: ignore[misc]
    def process(self, item: Any, **options: Any) -> Any:
        variable = self.get("variable")
        return item.reference[variable.replace("-", "_")] if self.rendering.ask(variable, item) else None


class Label(Element, model.Label):  # type: ignore[misc]
    def process(self, item: Any, variable: str | None = None, *args: Any, **options: Any) -> Any:
        """Label a role. A web page has none of the numbers that a label could otherwise stand for."""
        return super().process(item, variable, *args) if variable else None


class Date(Element, model.Date):  # type: ignore[misc]
    def render(self, item: Any, **options: Any) -> Any:
        variable = self.get("variable")
        if not self.rendering.ask(variable, item):
            return None
        date, layout = item.reference[variable], self.get_date(self.get("form")) if self.get("form") else self
        names = self.get("date-parts", "year-month-day").split("-")
        parts = [part for part in layout if part.get("name") in names and part.get("name") in date]
        if self.rendering.sort_options is not None:
            shown = {part.get("name") for part in parts}
            return "".join(f"{date[name] if name in shown else 0:04}" for name in ("year", "month", "day"))
        own = {part.get("name"): dict(part.attrib) for part in self} if layout is not self else {}
        texts = [self._part(part, own.get(part.get("name"), {}), date, variable) for part in parts]
        text = layout.join(texts) if layout is self else layout.join(texts).strip()
        if not text:
            self.rendering.printed.pop()
        return self.wrap(self.format(self.case(text))) if text else None

    def _part(self, part: Any, overrides: dict[str, str], date: Any, variable: str) -> Any:
        with _attributes(part, {name: value for name, value in overrides.items() if not name.endswith("fix")}):
            text = str(part.process(date))
            if part.get("name") == "year" and variable == "issued" and not self.rendering.prints_year_suffix:
                text, self.rendering.year_suffix = text + self.rendering.year_suffix, ""
            return part.markup(text)


class Names(Element, model.Names):  # type: ignore[misc]
    def process(self, item: Any, names_context: Any = None, **options: Any) -> Any:
        if [role for role in self.get("variable").split() if self.rendering.ask(role, item)]:
            return super().process(item, names_context)
        substitute = self.find(f"{{{NAMESPACE}}}substitute")
        return None if substitute is None else substitute.render(item)

    def get_parent_delimiter(self, context: Any = None) -> Any:
        return self.rendering.section.get_option("names-delimiter")


class Substitute(Element, model.Substitute):  # type: ignore[misc]
    def render(self, item: Any, **options: Any) -> Any:
        self.rendering.substituting += 1
        try:
            for child in self:
                inherits = isinstance(child, Names) and not len(child)
                if text := child.render(item, names_context=self.getparent()) if inherits else child.render(item):
                    return text
            return None
        finally:
            self.rendering.substituting -= 1


class Name(Element, model.Name):  # type: ignore[misc]
    def option(self, name: str, default: str = "") -> str:
        """Return an option that the element has, or inherits from its section or its style."""
        inherited = f"name-{name}" if name in ("form", "delimiter") else name
        places = ((self.rendering.sort_options or {}, name), (self, name))
        for place, key in (*places, (self.rendering.section, inherited), (self.rendering.style, inherited)):
            if (value := place.get(key)) is not None:
                return str(value)
        return default

    def process(self, item: Any, variable: str, **options: Any) -> str:
        """List the names. citeproc-py's own list has a comma before the last, whatever the style's delimiter is."""
        names, delimiter = item.reference[variable], self.option("delimiter", ", ")
        cut = 0 < int(self.option("et-al-min", "0")) <= len(names)
        shown = names[: int(self.option("et-al-use-first", "1"))] if cut else names
        if self.option("form") == "count":
            return f"{len(shown):03}" if self.rendering.sort_options is not None else str(len(shown))
        written = [self._written(name, at) for at, name in enumerate(shown)]
        if self.rendering.sort_options is not None:
            return " ".join(written)
        if len(shown) < len(names):
            if self.option("et-al-use-last") == "true" and len(shown) < len(names) - 1:
                return self.join([*written, f"… {self._written(names[-1], len(names))}"], delimiter)
            last, rule = str(self.et_al() or ""), "delimiter-precedes-et-al"
        elif len(written) > 1 and self.option("and"):
            conjunction = "&" if self.option("and") == "symbol" else self.get_single_term("and")
            last, rule = f"{conjunction} {written.pop()}", "delimiter-precedes-last"
        else:
            return self.join(written, delimiter)
        delimited = {
            "contextual": len(written) > 1,
            "always": True,
            "after-inverted-name": self._is_inverted(len(written) - 1) and "given" in shown[len(written) - 1],
        }.get(self.option(rule, "contextual"))
        return typography.joined([self.join(written, delimiter), last], delimiter if delimited else " ").strip()

    def _is_inverted(self, at: int) -> bool:
        return self.option("name-as-sort-order") == "all" or (self.option("name-as-sort-order") == "first" and not at)

    def _written(self, name: Any, at: int) -> str:
        given, family, _dropping, _particle, suffix = name.parts()
        mark = self.option("initialize-with", "none")
        if given and mark != "none":
            hyphen = self.rendering.style.get("initialize-with-hyphen") != "false"
            given = typography.initials(given, mark, hyphen=hyphen, all_names=self.option("initialize") != "false")
        if self.option("form") == "short":
            given = suffix = None
        for part in self:
            if given or part.get("name") == "family":
                given, family = part.format_part(given, family)
        if self._is_inverted(at):
            return typography.joined(list(filter(None, (family, given, suffix))), self.option("sort-separator", ", "))
        return " ".join(filter(None, (given, family, suffix)))


@cache
def element_classes() -> etree.ElementNamespaceClassLookup:
    """Return the classes with which lxml builds a style or a locale."""
    lookup = etree.ElementNamespaceClassLookup()
    changed = {cls.__name__: cls for cls in Element.__subclasses__()}
    classes = lookup.get_namespace(NAMESPACE)
    for cls in (model.CitationStylesElement, *model.CitationStylesElement.__subclasses__()):
        tag = None if cls is model.CitationStylesElement else cls.__name__.replace("_", "-").lower()
        classes[tag] = (
            cls if cls is model.Locale else changed.get(cls.__name__) or type(cls.__name__, (Element, cls), {})
        )
    return lookup


@contextmanager
def _attributes(element: Any, overrides: dict[str, str]) -> Iterator[None]:
    before = dict(element.attrib)
    element.attrib.update(overrides)
    try:
        yield
    finally:
        element.attrib.clear()
        element.attrib.update(before)
