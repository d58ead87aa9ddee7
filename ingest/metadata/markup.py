"""Readers of a page's embedded metadata: meta tags, JSON-LD, Microdata, RDFa and Microformats.

These readers are made for speed, and read the markup as publishers use it. Nothing is ever fetched.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Node: TypeAlias = Any
"""An element of a Resiliparse tree."""
Tree: TypeAlias = Any

MAX_NODES = 2000
MAX_JSON = 1_000_000
MAX_DEPTH = 20
VALUE_ATTRIBUTES = {
    "a": "href", "area": "href", "link": "href", "img": "src", "audio": "src", "video": "src", "source": "src",
    "embed": "src", "iframe": "src", "track": "src", "object": "data", "data": "value", "meter": "value",
    "time": "datetime",
}  # fmt: skip
JSON_WRAPPING = re.compile(r"\A\s*+(?://|/\*)?\s*+(?:<!\[CDATA\[|<!--)\s*+(?:\*/)?")
STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
CLASSIC_PROPERTIES = {
    "entry-title": "name", "entry-summary": "summary", "published": "published", "updated": "updated",
    "author": "author",
}  # fmt: skip
SOCIAL = ("og:", "article:", "twitter:", "fb:", "profile:", "book:")
ENTRY = ".h-entry,.hentry"
ENTRY_PROPERTY = (
    '.entry-title,.entry-summary,.published,.updated,.author,a[rel~=tag],[class^="p-"],[class*=" p-"],[class*="dt-"]'
)


@dataclass(eq=False, slots=True)
class MarkupItem:
    """A thing that markup describes. Types and names of properties are as the page wrote them."""

    types: list[str] = field(default_factory=list)
    id: str = ""
    properties: dict[str, list["str | MarkupItem"]] = field(default_factory=dict)
    node: Node = None

    def add(self, name: str, value: "str | MarkupItem") -> None:
        self.properties.setdefault(name, []).append(value)

    def get(self, name: str) -> list["str | MarkupItem"]:
        """Return a property's values, also where the page wrote it with a prefix or as a whole URI."""
        if name in self.properties:
            return self.properties[name]
        endings = (f":{name}", f"/{name}", f"#{name}")
        return [value for key, values in self.properties.items() if key.endswith(endings) for value in values]

    def at(self, path: str) -> list["str | MarkupItem"]:
        """Return the values at the end of a path such as `author/name`."""
        name, _, rest = path.partition("/")
        values = self.get(name)
        return (
            [inner for value in values if isinstance(value, MarkupItem) for inner in value.at(rest)] if rest else values
        )

    @property
    def kinds(self) -> set[str]:
        return {re.split(r"[:/#]", name)[-1] for name in self.types}


def meta_tags(tree: Tree) -> dict[str, list[str]]:
    """Return the meta tags' contents by lower-case `name`, `property` or `http-equiv`."""
    tags: dict[str, list[str]] = {}
    for node in tree.document.query_selector_all("meta[content]")[:MAX_NODES]:
        name, other = node.getattr("name"), node.getattr("property")
        names = f"{name or ''} {other or ''}" if name or other else node.getattr("http-equiv") or ""
        if content := node.getattr("content").strip():
            for key in set(names.lower().split()):
                tags.setdefault(key, []).append(content)
    return tags


def json_ld_blocks(tree: Tree) -> list[Any]:
    """Parse each JSON-LD script. Common syntax errors are repaired, and a block past repair is skipped."""
    blocks = []
    for node in tree.document.query_selector_all('script[type*="ld+json" i]')[:100]:
        text = JSON_WRAPPING.sub("", node.text[:MAX_JSON]).strip()
        for repair in (str, _repair_json):
            try:
                blocks.append(json.JSONDecoder(strict=False).raw_decode(repair(text))[0])
                break
            except (ValueError, RecursionError):
                continue
    return blocks


def _repair_json(text: str) -> str:
    text = re.sub(r"\A[^[{]*", "", STRING_OR_COMMENT.sub(lambda found: found[1] or "", text))
    return re.sub(r",\s{0,200}(?=[]}])", "", re.sub(r'\\(?![\\"/bfnrtu])', "", text))


def json_ld_items(tree: Tree) -> list[MarkupItem]:
    """Return the top-level items. `@id` references are resolved, so items can form a cycle."""
    named: dict[str, MarkupItem] = {}

    def read(value: Any, depth: int) -> Iterator[str | MarkupItem]:
        if depth > MAX_DEPTH or value is None:
            return
        if isinstance(value, list):
            for member in value[:200]:
                yield from read(member, depth + 1)
        elif not isinstance(value, dict):
            yield str(value)
        elif keyword := next((key for key in ("@value", "@list", "@set") if key in value), None):
            yield from read(value[keyword], depth + 1)
        else:
            identity = str(value.get("@id") or "")
            item = named.setdefault(identity, MarkupItem(id=identity)) if identity else MarkupItem()
            # Some publishers give the page, its article and its author one `@id`.
            if item.types and "@type" in value and len(value) > 2:
                item = MarkupItem(id=identity)
            item.types += [name for name in read(value.get("@type"), depth + 1) if isinstance(name, str)]
            for name, inner in value.items():
                if not name.startswith("@"):
                    item.properties[name] = [inner] if isinstance(inner, str) else list(read(inner, depth + 1))
            yield item
            yield from read(value.get("@graph"), depth + 1)

    return [item for item in read(json_ld_blocks(tree), 0) if isinstance(item, MarkupItem)]


def microdata_items(tree: Tree) -> list[MarkupItem]:
    """Return the top-level items, then an untyped one with any properties that stand outside all items."""
    return _nested_items(tree, "itemscope", "itemprop", "itemtype", "itemid")


def rdfa_items(tree: Tree) -> list[MarkupItem]:
    """Read RDFa Lite as `microdata_items` reads Microdata."""
    items = _nested_items(tree, "typeof", "property", "typeof", "resource")
    for item in items:  # Open Graph uses the same attribute, and is read with the meta tags.
        item.properties = {name: values for name, values in item.properties.items() if not name.startswith(SOCIAL)}
    return items


def _nested_items(tree: Tree, scope: str, naming: str, typing: str, identifying: str) -> list[MarkupItem]:
    items: dict[Node, MarkupItem] = {}
    top, loose = [], MarkupItem()
    for node in tree.document.query_selector_all(f"[{scope}],[{naming}]")[:MAX_NODES]:
        names = (node.getattr(naming) or "").split()
        value: str | MarkupItem
        if node.hasattr(scope):
            types, identity = (node.getattr(typing) or "").split(), node.getattr(identifying) or ""
            value = items[node] = MarkupItem(types, identity, node=node)
            if not names:
                top.append(value)
        else:
            value = _literal(node, names)
        parent = node.parent_element if names else None
        owner = items.get(parent.closest(f"[{scope}]"), loose) if parent else loose
        for name in names:
            owner.add(name, value)
    return [*top, loose] if loose.properties else top


def _literal(node: Node, names: list[str]) -> str:
    # A link that is called a name or an author means its text, whatever the standard says.
    if node.tag == "a" and not {"name", "author", "headline", "keywords"}.isdisjoint(names):
        return str(node.text)
    attribute = VALUE_ATTRIBUTES.get(node.tag, "datetime")
    return str(node.getattr("content") or node.getattr(attribute) or node.text)


def microformat_entry(tree: Tree, is_main: Callable[[Node], bool]) -> MarkupItem | None:
    """Return the h-entry or hentry that the page is about. A page that lists several has none."""
    entries = tree.document.query_selector_all(ENTRY)[:50]
    entry = entries[0] if len(entries) == 1 else next(filter(is_main, entries), None)
    if entry is None:
        return None
    item = MarkupItem(["h-entry"], node=entry)
    for node in entry.query_selector_all(ENTRY_PROPERTY)[:100]:
        classes = (node.getattr("class") or "").split()
        names = {CLASSIC_PROPERTIES[name] for name in classes if name in CLASSIC_PROPERTIES}
        names |= {name.partition("-")[2] for name in classes if name.startswith(("p-", "dt-"))}
        if "tag" in (node.getattr("rel") or "").split():
            names.add("category")
        if not names or node.closest(f"{ENTRY},.h-cite,.comment") != entry:
            continue
        if "author" in names:
            node = node.query_selector(".fn,.p-name") or node
        elif node.closest(".h-card,.vcard"):
            continue
        stamp = node.getattr("datetime") or (node.getattr("title") if node.tag == "abbr" else "")
        for name in names:
            item.add(name, stamp or node.text)
    return item
