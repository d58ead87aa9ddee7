"""RDFa 1.1 in HTML, Open Graph included.

It follows the processing sequence of RDFa Core, section 7.5, but visits only marked elements and their ancestors.
"""

import re
from dataclasses import dataclass, replace
from itertools import islice

from ingest.metadata.markup.items import MarkupItem, MarkupValue
from ingest.metadata.markup.rdfa_names import (
    INITIAL_PREFIXES,
    RDF,
    RDFA,
    XSD,
    declared_prefixes,
    expanded,
    names_in,
)
from ingest.text.nodes import MAX_NODES, Node, TextReader, Tree, absolute, inherited, present

MARKED = {
    "property": "[property]",
    "PROPERTY": "[property]",
    "typeof": "[typeof]",
    "typeOf": "[typeof]",
    "rel": "[rel]",
    "rev=": "[rev]",
}
UNDER_A_LINK = ":is([rel],[rev]):not([href],[src],[resource]) :is([about],[resource],[href],[src])"
ATTRIBUTES = frozenset({
    "about", "content", "datatype", "datetime", "href", "inlist", "lang", "prefix", "property", "rel", "resource",
    "rev", "src", "typeof", "vocab", "xml:lang",
})  # fmt: skip
_ZONE = r"(?:Z|[+-]\d\d:\d\d)?"
TIME_TYPES = re.compile(
    rf"(?P<dateTime>\d{{4}}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?{_ZONE})|(?P<date>\d{{4}}-\d\d-\d\d)"
    rf"|(?P<time>\d\d:\d\d(?::\d\d(?:\.\d+)?)?{_ZONE})|(?P<gYearMonth>\d{{4}}-\d\d)|(?P<gYear>\d{{4}})"
    r"|(?P<duration>-?P[\dT][\dYMDTHS.]+)"
)
MAX_STATEMENTS = 5 * MAX_NODES

Value = MarkupItem | MarkupValue
Attributes = dict[str, str]


@dataclass(frozen=True, slots=True)
class _Context:
    """The standard's evaluation context: what an element hands down to its children."""

    subject: MarkupItem
    target: MarkupItem
    prefixes: dict[str, str]
    vocabulary: str = ""
    language: str = ""
    hanging: tuple[tuple[str, str], ...] = ()
    """Links from `subject` that wait for a thing further in: each one's name, and `rel`, `rev` or `inlist`."""


def rdfa_items(tree: Tree, html: str, base: str = "") -> list[MarkupItem]:
    """Return everything that is described, in page order, but nested items last. The page's own `id` is `base`."""
    if not (selector := present(MARKED, html)):
        return []
    nodes = _marked(tree, selector, html)
    if any(_hangs(node) for node in nodes):
        nodes = _marked(tree, f"{selector},{UNDER_A_LINK}", html)
    reader = _Reader(base)
    top, known = _Context(reader.page, reader.page, INITIAL_PREFIXES), dict[Node, _Context]()
    for node in nodes:
        inherited(node, known, top, reader.read)
    return reader.items()


def _marked(tree: Tree, selector: str, html: str) -> list[Node]:
    if not present({"vocab": "[vocab]"}, html):  # Then most links, such as `nofollow`, mean nothing.
        selector = selector.replace("[rel]", '[rel*=":"],[rel~=license i],[rel~=describedby]', 1)
    return list(tree.document.query_selector_all(selector)[:MAX_NODES])


def _hangs(node: Node) -> bool:
    attributes = set(node.attrs)
    return not attributes.isdisjoint(("rel", "rev")) and attributes.isdisjoint(("href", "src", "resource"))


class _Reader:
    def __init__(self, base: str) -> None:
        self.base, self.page, self._text = base, MarkupItem(id=base), TextReader()
        self._named = {base: self.page}
        self._subjects: dict[MarkupItem, None] = {}
        self._statements: list[tuple[MarkupItem, str, Value, Node]] = []
        self._lists: dict[tuple[MarkupItem, str], list[tuple[Value, Node]]] = {}

    def read(self, node: Node, outer: _Context) -> _Context:
        """Record what one element states, and return its children's context."""
        given = {name: node.getattr(name) or "" for name in node.attrs if name in ATTRIBUTES or name[:6] == "xmlns:"}
        if not given:
            return outer
        local = self._with_declarations(given, outer)
        links, has_links = _links(given, local), _has_links(given)
        about = self._resource(given.get("about"), local)
        resource = self._resource(given.get("resource"), local) or self._address(given.get("href", given.get("src")))
        is_typed, is_root = "typeof" in given, node.tag in ("html", "head", "body")
        typed = target = None
        if has_links:
            subject, target = about or outer.target, resource
            if is_typed:
                typed = about or (target := target or MarkupItem(node=node))
        elif "property" in given and "content" not in given and "datatype" not in given:
            subject = about or outer.target
            if is_typed:
                typed = target = about or (self.page if node.tag == "html" else resource or MarkupItem(node=node))
        elif about or resource or is_typed or "property" in given:
            subject = about or resource or (MarkupItem(node=node) if is_typed and not is_root else outer.target)
            typed = subject if is_typed else None
        else:
            return local
        if typed:
            self._subjects[typed], typed.node = None, typed.node or node
            typed.types += [name for name in self._names(given["typeof"], local) if name not in typed.types[:50]]
        for name, way in links if target else ():
            self._link(subject, name, way, target or subject, node)
        hanging = () if target else tuple(links)
        if names := self._names(given.get("property", ""), local):
            plain = has_links or "content" in given or "datatype" in given or "datetime" in given
            thing = None if plain else resource or (None if about else typed)
            value = thing or self._literal(node, given, local)
            for name in names:
                self._link(subject, name, "inlist" if "inlist" in given else "rel", value, node)
        for name, way in outer.hanging:
            self._link(outer.subject, name, way, subject, node)
        target = MarkupItem(node=node) if hanging else target or subject
        return _Context(subject, target, local.prefixes, local.vocabulary, local.language, hanging)

    def items(self) -> list[MarkupItem]:
        self._close_lists()
        self._copy_patterns()
        nested = set()
        for subject, name, value, node in self._statements:
            if isinstance(value, MarkupItem) and value.id and value not in self._subjects:
                value = MarkupValue.of(value.id, node)
                value.is_address = True
            subject.add(name, value)
            nested.add(value)
        return sorted(self._subjects, key=lambda item: item in nested and item is not self.page)

    def _with_declarations(self, given: Attributes, outer: _Context) -> _Context:
        prefixes = declared_prefixes(given, outer.prefixes)
        vocabulary = given.get("vocab", outer.vocabulary).strip()
        language = given.get("xml:lang", given.get("lang", outer.language)).strip().lower()
        if prefixes is outer.prefixes and (vocabulary, language) == (outer.vocabulary, outer.language):
            return outer
        return replace(outer, prefixes=prefixes, vocabulary=vocabulary, language=language)

    def _names(self, text: str, context: _Context) -> list[str]:
        return names_in(text, context.prefixes, context.vocabulary)

    def _resource(self, written: str | None, context: _Context) -> MarkupItem | None:
        if written is None:
            return None
        written = written.strip()
        is_safe = written.startswith("[") and written.endswith("]")
        name = written[1:-1] if is_safe else written
        if name.startswith("_:"):
            return self._named.setdefault(name, MarkupItem())
        return self._address(expanded(name, context.prefixes) or (None if is_safe else name))

    def _address(self, written: str | None) -> MarkupItem | None:
        if written is None:
            return None
        address = absolute(written, self.base) + "#" * (written.endswith("#") and len(written) > 1)
        address = address.replace("##", "#")
        return self._named.setdefault(address, MarkupItem(id=address)) if address or not written.strip() else None

    def _literal(self, node: Node, given: Attributes, context: _Context) -> MarkupValue:
        datatype = next((name for name in self._names(given.get("datatype", ""), context) if ":" in name), "")
        if datatype in (f"{RDF}XMLLiteral", f"{RDF}HTML"):
            text: str | None = self._text.markup(node)
        else:
            text = given.get("content", given.get("datetime"))
        value = MarkupValue.of(self._text.content(node) if text is None else text, node)
        is_time = "content" not in given and "datatype" not in given and (node.tag == "time" or "datetime" in given)
        if is_time and (kind := TIME_TYPES.fullmatch(value.strip())):
            datatype = f"{XSD}{kind.lastgroup}"
        value.datatype, value.language = datatype, "" if datatype else context.language
        return value

    def _link(self, subject: MarkupItem, name: str, way: str, value: Value, node: Node) -> None:
        if way == "inlist":
            self._lists.setdefault((subject, name), []).append((value, node))
        elif len(self._statements) < MAX_STATEMENTS:
            if way == "rev" and isinstance(value, MarkupItem):
                subject, value = value, subject
            self._subjects[subject] = None
            self._statements.append((subject, name, value, node))

    def _close_lists(self) -> None:
        for (subject, name), members in self._lists.items():
            for value, node in members:
                self._link(subject, name, "rel", cell := MarkupItem(node=node), node)
                self._link(cell, f"{RDF}first", "rel", value, node)
                subject, name = cell, f"{RDF}rest"
            self._link(subject, name, "rel", MarkupItem(id=f"{RDF}nil"), None)

    def _copy_patterns(self) -> None:
        """Give each thing the properties of the patterns that it names by `rdfa:copy`, and drop those patterns."""
        patterns = {item for item in self._subjects if f"{RDFA}Pattern" in item.types}
        copies = [entry for entry in self._statements if entry[1] == f"{RDFA}copy" and entry[2] in patterns]
        if not copies:
            return
        used: dict[Value, list[tuple[str, Value, Node]]] = {pattern: [] for _subject, _name, pattern, _node in copies}
        kept = []
        for entry in self._statements:
            if entry[0] in used:
                used[entry[0]].append(entry[1:])
            elif entry[1] != f"{RDFA}copy" or entry[2] not in used:
                kept.append(entry)
        copied = ((subject, *rest) for subject, _name, pattern, _node in copies for rest in used[pattern])
        self._statements = [*kept, *islice((entry for entry in copied if entry[0] not in used), MAX_STATEMENTS)]
        self._subjects = {item: None for item in self._subjects if item not in used}


def _has_links(given: Attributes) -> bool:
    """Tell whether `rel` or `rev` counts. Beside `property`, HTML's own bare names, such as `author`, do not."""
    if "property" in given:
        return ":" in given.get("rel", "") or ":" in given.get("rev", "")
    return "rel" in given or "rev" in given


def _links(given: Attributes, context: _Context) -> list[tuple[str, str]]:
    links = []
    for attribute in ("rel", "rev"):
        if written := given.get(attribute):
            counted = " ".join(name for name in written.split() if ":" in name or "property" not in given)
            way = "inlist" if attribute == "rel" and "inlist" in given else attribute
            links += [(name, way) for name in names_in(counted, context.prefixes, context.vocabulary) if ":" in name]
    return links
