"""Microformats, by the microformats2 parsing rules and their rules for the classic formats."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from stringzilla import contains

from ingest.metadata.markup.items import MarkupItem, MarkupValue
from ingest.metadata.markup.microformat_classes import (
    ROOTS,
    TAGGED,
    PropertyClass,
    implied_root,
    properties_in,
    roots_in,
)
from ingest.text.nodes import MAX_NODES, Node, TextReader, Tree, absolute, inherited

WHOLE_NAMES = {name: re.compile(rf"{name}(?![\w-])(?<![\w-]{name})") for name in ROOTS}
"""They tell `geo` from `geodet`, which is cheaper than a search of the tree."""
TEXT_ATTRIBUTES = {"abbr": "title", "link": "title", "data": "value", "input": "value", "img": "alt", "area": "alt"}
ADDRESS_ATTRIBUTES = {
    "a": ("href",), "area": ("href",), "link": ("href",), "img": ("src",), "audio": ("src",), "source": ("src",),
    "iframe": ("src",), "video": ("src", "poster"), "object": ("data",),
}  # fmt: skip
DAY = re.compile(r"\d{4}-(?:\d\d-\d\d|\d{3})")
TIME = re.compile(r"(\d\d?)(:\d\d(?::\d\d)?)? ?(?:([ap])\.?m\.?)? ?(Z|[+-]\d\d?(?::?\d\d)?)?", re.IGNORECASE)
ZONE = re.compile(r"Z|[+-]\d\d?(?::?\d\d)?")


@dataclass(slots=True)
class _Root:
    item: MarkupItem
    classic: tuple[str, ...]
    prefixes: set[str] = field(default_factory=set)
    """Those of its properties so far, and `h` once it holds another item."""
    day: str = ""
    """That of its last date, which completes a time."""


def microformat_items(tree: Tree, html: str, base: str = "") -> list[MarkupItem]:
    """Return the outermost items. One that is in another, and is no property of it, is among its `children`."""
    selector = ",".join(
        f".{name}" for name, whole in WHOLE_NAMES.items() if contains(html, name) and whole.search(html)
    )
    reader, items = _Reader(base), []
    for node in tree.document.query_selector_all(selector)[:MAX_NODES] if selector else ():
        if node not in reader.roots and len(reader.roots) < MAX_NODES and (item := reader.read(node)):
            items.append(item)
    return items


def microformat_item(node: Node) -> MarkupItem | None:
    """Return one element's item, with its addresses as they are written."""
    return _Reader("").read(node)


class _Reader:
    def __init__(self, base: str) -> None:
        self.base, self._text = base, TextReader()
        self.roots: dict[Node, _Root] = {}
        self._left = 5 * MAX_NODES

    def read(self, top: Node) -> MarkupItem | None:
        if self._left <= 0 or not (outermost := self._root(top)):
            return None
        roots, owners = [outermost], {top: outermost}
        nodes = top.query_selector_all("[class],a[rel]")[: self._left]
        self._left -= len(nodes)
        for node in nodes:
            owner = inherited(node.parent_element, owners, outermost, lambda above, outer: self.roots.get(above, outer))
            properties = properties_in(node.class_name or "", owner.classic)
            if inner := self._root(node, implied_root(properties) if owner.classic else ""):
                roots.append(inner)
                owner.prefixes.add("h")
                for _prefix, name in properties or [("", "children")]:
                    owner.item.add(name, inner.item)
            else:
                self._add(owner, node, properties)
            owner.prefixes.update(prefix for prefix, _name in properties)
        for root in roots:
            self._imply(root)
        return outermost.item

    def _root(self, node: Node, implied: str = "") -> _Root | None:
        if not (found := roots_in(node.class_name or "") or roots_in(implied)):
            return None
        root = self.roots[node] = _Root(MarkupItem(list(found.types), node=node), found.classic)
        return root

    def _add(self, owner: _Root, node: Node, properties: tuple[PropertyClass, ...]) -> None:
        values = {name: self._value(node, prefix, owner) for prefix, name in properties}
        if node.tag == "a" and not TAGGED.isdisjoint(owner.classic):
            relations, address = (node.getattr("rel") or "").split(), node.getattr("href") or ""
            if "tag" in relations:
                values["category"] = _tag_in(address)
            if "bookmark" in relations:
                values["url"] = absolute(address, self.base)
        for name, text in values.items():
            if text:
                owner.item.add(name, MarkupValue.of(text, node))

    def _value(self, node: Node, prefix: str, owner: _Root) -> str:
        if prefix == "e":
            return self._text.shown(node, self._image)
        if prefix == "dt":
            return self._time(node, owner)
        if prefix == "u" and (address := _first_attribute(node, ADDRESS_ATTRIBUTES.get(node.tag, ()))) is not None:
            return absolute(address, self.base)
        text = "".join(parts) if (parts := self._parts(node)) else _stated(node)
        if prefix == "u":
            return absolute(self._text.shown(node) if text is None else text, self.base)
        return self._text.shown(node, self._image) if text is None else text

    def _parts(self, node: Node) -> list[str]:
        """Return the parts of a value that the value class pattern marks."""
        parts = []
        for child in _children(node):
            classes = (child.class_name or "").split()
            if "value-title" in classes:
                parts.append(child.getattr("title") or "")
            elif "value" in classes:
                parts.append(child.getattr("datetime") or _stated(child) or self._text.content(child))
        return parts

    def _time(self, node: Node, owner: _Root) -> str:
        whole = self._parts(node) or [node.getattr("datetime") or _stated(node) or self._text.shown(node)]
        parts = [part.strip() for part in whole]
        if dated := next(filter(None, map(DAY.match, parts)), None):
            owner.day = dated[0]
        time = next(filter(None, map(TIME.fullmatch, parts)), None)
        if not time or not owner.day or (dated and dated.string != dated[0]):
            return dated.string if dated else parts[0]
        hour = int(time[1]) % 12 + 12 * (time[3].lower() == "p") if time[3] else int(time[1])
        zone = time[4] or next(filter(ZONE.fullmatch, parts), "")
        return f"{owner.day} {hour:02}{time[2] or ':00'}{zone.replace(':', '')}"

    def _image(self, alt: str | None, source: str) -> str:
        return absolute(source, self.base) if alt is None and source else alt or ""

    def _imply(self, root: _Root) -> None:
        """Add the name, photo and address that an item of the present syntax implies. A bare classic one has a name."""
        item, implied = root.item, {}
        if "h" in root.prefixes or (root.classic and item.properties):
            return
        if root.prefixes.isdisjoint(("p", "e")):
            stated = _implied(item.node, {"img": "alt", "area": "alt", "abbr": "title"}, only_child=True)
            implied["name"] = stated or self._text.shown(item.node, lambda alt, _source: alt or "")
        if "u" not in root.prefixes and not root.classic:
            for name, attributes in ("photo", {"img": "src", "object": "data"}), ("url", {"a": "href", "area": "href"}):
                if (address := _implied(item.node, attributes, only_child=False)) is not None:
                    implied[name] = absolute(address, self.base)
        for name, text in implied.items():
            if text and name not in item.properties:
                item.add(name, MarkupValue.of(text, item.node))


def _implied(node: Node, attributes: dict[str, str], *, only_child: bool) -> str | None:
    """Return an attribute of the element, or of a child or grandchild that is the only one of its tag, or of all."""
    candidates = [node]
    for _generation in range(2):
        children = list(_children(node))
        for tag in attributes:
            alike = children if only_child else [child for child in children if child.tag == tag]
            candidates += alike if len(alike) == 1 else ()
        if len(children) != 1:
            break
        node = children[0]
    found = (element.getattr(attributes[element.tag]) for element in candidates if element.tag in attributes)
    return next((text for text in found if text is not None), None)


def _tag_in(address: str) -> str:
    """Return the tag that an address names: the end of its path, or of its query if it has no path."""
    path, _, query = re.sub(r"^(?:\w+:)?//[^/?]*", "", address).partition("#")[0].partition("?")
    return unquote(path.rstrip("/").rpartition("/")[2] or query.rpartition("=")[2])


def _children(node: Node) -> Iterator[Node]:
    child = node.first_element_child
    while child is not None:
        yield child
        child = child.next_element_sibling


def _stated(node: Node) -> str | None:
    return node.getattr(TEXT_ATTRIBUTES[node.tag]) if node.tag in TEXT_ATTRIBUTES else None


def _first_attribute(node: Node, names: tuple[str, ...]) -> str | None:
    return next((value for value in map(node.getattr, names) if value is not None), None)
