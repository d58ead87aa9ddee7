"""The items of a page's markup that describe the page itself, and their names."""

from collections.abc import Iterable, Iterator, Sequence

from stringzilla import contains

from ingest.metadata import markup
from ingest.metadata.markup import MarkupItem, MarkupValue, Node, Tree
from ingest.metadata.statements import Source

Things = list[tuple[Source, MarkupItem]]

WORK_ENDINGS = (
    "Article", "Posting", "Report", "Recipe", "Review", "Book", "Thesis", "Episode", "Dataset", "HowTo", "Legislation",
)  # fmt: skip
LESSER_WORKS = (
    "VideoObject", "AudioObject", "Movie", "Event", "Product", "Course", "CreativeWork", "Application", "Document",
)  # fmt: skip
NESTING_PROPERTIES = ("mainEntity", "blogPost", "mainContentOfPage", "mainEntityOfPage")
SOCIAL = ("ogp.me/", "opengraphprotocol.org/", "facebook.com/", "twitter.com/")
"""Open Graph uses RDFa's attribute, but a draft reads it with the meta tags."""
ENTRIES = {"hentry": ".hentry", "h-entry": ".h-entry"}
NAMING_PROPERTIES = frozenset({"name", "author", "headline", "keywords", "category"})


def name_of(value: str | MarkupItem, property_name: str = "") -> str:
    """Return a value as a reader would name it. A link that is called a name or an author means its text."""
    if isinstance(value, MarkupValue) and property_name in NAMING_PROPERTIES and value.node.tag == "a":
        return str(value.node.text)
    if isinstance(value, str):
        return value
    if name := _first_text(value, "name"):
        return name
    parts = f"{_first_text(value, 'givenName')} {_first_text(value, 'familyName')}".strip()
    return parts or (str(value.node.text) if value.node else "")


def _first_text(item: MarkupItem, name: str) -> str:
    texts = (name_of(value, name) for value in item.get(name) if isinstance(value, str))
    return next(filter(str.strip, texts), "")


def is_person(value: str | MarkupItem) -> bool:
    if isinstance(value, MarkupValue):
        return bool(value.node and (value.node.getattr("itemtype") or "").endswith("Person"))
    return isinstance(value, MarkupItem) and "Person" in value.kinds


def main_things(items: Iterable[MarkupItem], headline: Node | None = None) -> list[MarkupItem]:
    """Return the items that describe this page, and not its site, its menu or the pages that it advertises."""
    found = list(dict.fromkeys(_with_nested(items)))
    kinds = {item: item.kinds for item in found}

    def having(endings: str | tuple[str, ...]) -> list[MarkupItem]:
        return [item for item in found if any(kind.endswith(endings) for kind in kinds[item])]

    works, pages, lesser = having(WORK_ENDINGS), having(("Page", "Blog")), having(LESSER_WORKS)
    loose = [item for item in found if not item.types and not item.id]
    return [*_own(works, headline), *pages[:1], *([] if works else _own(lesser, headline)), *loose[:1]]


def _with_nested(items: Iterable[MarkupItem]) -> Iterator[MarkupItem]:
    for item in items:
        yield item
        for name in NESTING_PROPERTIES:
            yield from (inner for inner in item.get(name) if isinstance(inner, MarkupItem))


def _own(works: Sequence[MarkupItem], headline: Node | None) -> Sequence[MarkupItem]:
    if len(works) < 2 or works[0].node is None:
        return works[:2] if len(works) < 5 else []
    return [work for work in works if headline and work.node.contains(headline)][:2]


def things_in_body(tree: Tree, html: str, headline: Node | None) -> Things:
    """Return the page's own items in Microdata, RDFa and Microformats."""
    things = [(Source.MICRODATA, item) for item in main_things(markup.microdata_items(tree, html), headline)]
    if contains(html, "typeof="):
        things += [(Source.RDFA, item) for item in main_things(_outermost_rdfa(tree, html), headline)]
    if entry := _main_entry(tree, html, headline):
        things.append((Source.MICROFORMATS, entry))
    return things


def _outermost_rdfa(tree: Tree, html: str) -> Iterator[MarkupItem]:
    """Yield the typed items that are no property's value, and the page's own item."""
    for item in markup.rdfa_items(tree, html):
        if item.node is None or (item.types and not item.node.hasattr("property")):
            own = {name: values for name, values in item.properties.items() if not any(map(name.__contains__, SOCIAL))}
            yield MarkupItem(item.types, item.id, own, item.node)


def _main_entry(tree: Tree, html: str, headline: Node | None) -> MarkupItem | None:
    """Return the h-entry that the page is about, without what its comments say. A page that lists several has none."""
    selector = markup.present(ENTRIES, html)
    nodes = tree.document.query_selector_all(selector)[:50] if selector else []
    main = nodes[0] if len(nodes) == 1 else next((node for node in nodes if headline and node.contains(headline)), None)
    if main is None or not (entry := markup.microformat_item(main)):
        return None

    def is_own(value: str | MarkupItem) -> bool:
        node = getattr(value, "node", main)
        return bool(node != main and node.closest(f"{selector},.comment") == main)

    own = {name: list(filter(is_own, values[:100])) for name, values in entry.properties.items() if name != "children"}
    return MarkupItem(entry.types, properties=own, node=main)
