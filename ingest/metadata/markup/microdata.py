"""Microdata, as the HTML standard defines it."""

from collections import defaultdict
from itertools import islice

from ingest.metadata.markup.items import MarkupItem, MarkupValue
from ingest.metadata.markup.rdfa_names import RDF
from ingest.text.nodes import MAX_NODES, Node, TextReader, Tree, absolute, inherited, present

MARKED = dict.fromkeys(
    ("itemprop", "itemProp", "ITEMPROP", "itemscope", "itemScope", "ITEMSCOPE"), "[itemscope],[itemprop]"
)
ADDRESS_ATTRIBUTES = {
    "a": "href", "area": "href", "link": "href", "img": "src", "audio": "src", "video": "src", "source": "src",
    "embed": "src", "iframe": "src", "track": "src", "object": "data",
}  # fmt: skip
VALUE_ATTRIBUTES = {"data": "value", "meter": "value"}
MAX_NAMES = 20

Property = tuple[Node, list[str]]
"""An element and the names that it has a value for."""


def microdata_items(tree: Tree, html: str, base: str = "") -> list[MarkupItem]:
    """Return the top-level items, then one without a `node` for any properties that stand outside all items."""
    if not (selector := present(MARKED, html)):
        return []
    nodes = tree.document.query_selector_all(selector)[:MAX_NODES]
    loose, owners = MarkupItem(), dict[Node, MarkupItem]()
    items = {node: _item(node) for node in nodes if node.hasattr("itemscope")}
    properties: dict[MarkupItem, list[Property]] = defaultdict(list)

    def owner_of(node: Node) -> MarkupItem:
        return inherited(node.parent_element, owners, loose, lambda element, outer: items.get(element, outer))

    for node in nodes:
        if names := (node.getattr("itemprop") or "").split()[:MAX_NAMES]:
            properties[owner_of(node)].append((node, names))
    for item, found in _referred(items, [entry for own in properties.values() for entry in own]):
        properties[item] += found
    reader, nested = TextReader(), set()
    for owner, own in properties.items():
        for node, names in own:
            inner = items.get(node)
            # An item without properties has only its element's text or address.
            value = inner if inner and inner in properties else value_of(node, base, reader)
            for name in names if value else ():
                owner.add(name, value)
            if owner is not loose:
                nested.add(inner)
    top = [item for item in items.values() if item not in nested]
    for item in top:
        if item not in properties and (value := value_of(item.node, base, reader)):
            item.add(f"{RDF}value", value)
    return [*top, loose] if loose.properties else top


def value_of(node: Node, base: str, reader: TextReader) -> MarkupValue:
    """Return an element's value. Publishers put `content` and `datetime` on any element, and mean them."""
    if attribute := ADDRESS_ATTRIBUTES.get(node.tag):
        written = node.getattr(attribute)
        text = node.getattr("content") if written is None else absolute(written, base)
    else:
        text = node.getattr("content") or node.getattr(VALUE_ATTRIBUTES.get(node.tag, "datetime")) or reader.shown(node)
    return MarkupValue.of(text or "", node)


def _item(node: Node) -> MarkupItem:
    types = (node.getattr("itemtype") or "").split()[:MAX_NAMES]
    return MarkupItem(types, (node.getattr("itemid") or "").strip() if types else "", node=node)


def _referred(items: dict[Node, MarkupItem], properties: list[Property]) -> list[tuple[MarkupItem, list[Property]]]:
    """Return each item that has an `itemref`, with the properties in the elements that it names."""
    references = {item: ids.split()[:MAX_NAMES] for node, item in items.items() if (ids := node.getattr("itemref"))}
    wanted = {name for names in references.values() for name in names}
    if not wanted:
        return []

    def with_own_id(node: Node, outer: tuple[str, ...]) -> tuple[str, ...]:
        if (parent := node.parent_element) in items:  # An item that is no property lends its own properties.
            outer = (parent.id,) if parent.id in wanted and not parent.hasattr("itemprop") else ()
        return (*outer[-MAX_NAMES:], node.id) if node.id in wanted else outer

    under: dict[str, list[Property]] = defaultdict(list)
    known: dict[Node, tuple[str, ...]] = {}
    for entry in properties:
        for name in inherited(entry[0], known, (), with_own_id):
            under[name].append(entry)
    found, most = [], MAX_NODES // len(references) + MAX_NAMES
    for item, names in references.items():
        entries = (entry for name in names for entry in under[name] if entry[0] != item.node)
        if own := list(islice(entries, most)):
            found.append((item, own))
    return found
