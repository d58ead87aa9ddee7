"""The evaluation of one location of a template: an XPath, a CSS selector, or a path in structured markup."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import unescape

from lxml import etree

from ingest.characters import storable
from ingest.describe.extraction import selectors
from ingest.describe.extraction.markup import PageMarkup
from ingest.describe.extraction.selectors import Node
from ingest.describe.extraction.templates import Location, LocationFormat
from ingest.describe.extraction.vocabularies import PREFIXES, local_name, normal_uri
from ingest.metadata.markup import MarkupItem

BLOCKS = re.compile(
    "address|article|aside|blockquote|br|d[dlt]|div|figcaption|figure|footer|h[1-6r]|header|li|main|nav|[ou]l|option|p"
    "|pre|section|table|t[dhr]"
)
INVISIBLE = frozenset({"script", "style", "template", "noscript"})
SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
STEP = re.compile(r"<[^>]*>|[^/]+")


@dataclass(frozen=True)
class LocationContext:
    """Where a location is evaluated: the whole page, or one repeated element of it."""

    page: PageMarkup
    node: Node = None

    @cached_property
    def markup(self) -> PageMarkup:
        return self.page if self.node is None else self.page.part(self.node)

    def select(self, path: etree.XPath) -> list[Node | str]:
        return selectors.select(path, self.page.root if self.node is None else self.node)


def texts_at(location: Location, context: LocationContext, *, want: str = "") -> list[str]:
    """Return a location's distinct texts in page order. A `want` of `uri` or `date` prefers such an attribute."""
    if location.format in (LocationFormat.XPATH, LocationFormat.CSS):
        compile_path = selectors.xpath if location.format is LocationFormat.XPATH else selectors.css
        found = context.select(compile_path(location.path))
        texts = [node if isinstance(node, str) else _element_text(node, want) for node in found]
    else:
        texts = [_value_text(value, want) for value in _values_at(location, context.markup.items(location.format))]
        if location.format is LocationFormat.JSON_LD:
            texts = [unescape(text) for text in texts]  # A script is not HTML, but publishers escape it as if it were.
    tidy = (" ".join(unicodedata.normalize("NFC", storable(text).replace("\xad", "")).split()) for text in texts)
    return list(dict.fromkeys(filter(None, tidy)))


def _element_text(node: Node, want: str) -> str:
    names = {"uri": ("href", "src", "data", "resource", "content"), "date": ("datetime", "content")}.get(want, ())
    attribute = next(filter(None, map(node.get, names or ["content"] * (node.tag == "meta"))), None)
    if attribute is None and want == "uri" and isinstance(node.tag, str):
        attribute = next(iter(node.xpath(".//a/@href | .//img/@src")), None)
    return str(attribute or "".join(_visible_text(node)))


def _visible_text(top: Node) -> Iterator[str]:
    """Yield an element's visible text, with blocks apart and superscripts kept: 443<sup>60</sup> is not 44360."""
    if not isinstance(top.tag, str):
        yield top.text or ""
        return
    walk = etree.iterwalk(top, events=("start", "end", "comment"))
    for event, node in walk:
        yield " " if BLOCKS.fullmatch(str(node.tag)) else ""
        if event != "start":
            yield "" if node is top else node.tail or ""
        elif node.tag in INVISIBLE and node is not top:
            walk.skip_subtree()
        else:
            yield (node.text or "").translate(SUPERSCRIPT) if node.tag == "sup" else node.text or ""


def _values_at(location: Location, items: Sequence[MarkupItem]) -> list[str | MarkupItem]:
    """Return the values at a path, from the outermost items that have it: a product's `name`, not its brand's."""
    if location.format is LocationFormat.META:
        return [value for item in items for value in item.properties.get(location.path.lower(), [])]
    steps = [location.path] if re.match("https?://", location.path) else STEP.findall(location.path)
    steps = [step.strip(" <>") for step in steps]
    if location.format is LocationFormat.MICROFORMATS:
        steps = [re.sub(r"^(p|u|dt|e)-", "", step) for step in steps]
    seen, level = set(items), list(items)
    while level and steps:
        if found := [value for item in level for value in _follow(item, steps)]:
            return found
        inner = (value for item in level for values in item.properties.values() for value in values)
        level = list(dict.fromkeys(value for value in inner if isinstance(value, MarkupItem) and value not in seen))
        seen.update(level)
    return []


def _follow(item: MarkupItem, steps: Sequence[str]) -> list[str | MarkupItem]:
    """Return the values that the steps lead to. The first step may name the item's type: `Product/name`."""
    if len(steps) > 1 and any(_matches(steps[0], name) for name in item.types):
        steps = steps[1:]
    values: list[str | MarkupItem] = [item]
    for step in steps:
        values = list(dict.fromkeys(inner for value in values for inner in _property(value, step)))
    return values


def _property(value: str | MarkupItem, step: str) -> list[str | MarkupItem]:
    if isinstance(value, str):
        return [value] if local_name(step) == "name" else []  # An author may be an item or just a name.
    if step == "@id":
        return [value.id]
    if step == "@type":
        return [*value.types]
    return [inner for name, values in value.properties.items() if _matches(step, name) for inner in values]


def _matches(step: str, name: str) -> bool:
    """Return whether a step matches a name. Each is a URI, prefixed or bare; a bare one matches in any vocabulary."""
    if "://" in step and "://" in name:
        return normal_uri(step) == normal_uri(name)
    prefix, colon, rest = step.partition(":")
    if colon and "://" in name and prefix in PREFIXES and prefix != "dc":
        return normal_uri(name).replace("https:", "http:") == f"{PREFIXES[prefix]}{rest}"
    return local_name(step) == local_name(name)


def _value_text(value: str | MarkupItem, want: str) -> str:
    if isinstance(value, str):
        return value
    ways = ("url", "@id") if want == "uri" else ("name", "title", "value", "@id")
    return next((text for way in ways for text in _property(value, way) if text and isinstance(text, str)), "")
