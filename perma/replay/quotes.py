"""The highlighting of a quoted passage in a page.

Only letters and digits are compared, without case or accents: print and keyboards change the rest.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate

from ingest.text.nodes import Node
from ingest.text.shadow_dom import SHADOW_ROOT, open_shadow_roots, shown_children
from perma.replay.pinpoints import anchor_at

ANCHOR = "hramba-quote"
MAX_QUOTE_LENGTH = 2000
OMISSION = re.compile(r"…|\.\s?\.\s?\.")
NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
INVISIBLE_TAGS = {"script", "style", "template", "select", "textarea", "iframe", "svg", "noframes"}
MARK_STYLE = "background:#ffe25c!important;color:#000!important;scroll-margin:30vh"


def mark_quote(tree: Node, quote: str, pinpoint: Node | None = None) -> bool:
    """Mark the quote and return whether it was found. If it has ellipses, each part is marked.

    Of words that the page repeats, those after the element `pinpoint` are preferred.
    """
    nodes, nodes_before = [], 0
    for node in _shown_nodes(tree):
        if node.tag == "#text":
            nodes.append(node)
        elif pinpoint is not None and node == pinpoint:
            nodes_before = len(nodes)
    texts, quote = [_normalised(node.text) for node in nodes], quote[:MAX_QUOTE_LENGTH]
    whole = "".join(texts)
    spans = _spans(whole, quote, sum(map(len, texts[:nodes_before]))) or _spans(whole, quote, 0)
    marks = []
    for node, text, start in zip(nodes, texts, accumulate(map(len, texts), initial=0), strict=False):
        within = [(first - start, last - start) for first, last in spans if first < start + len(text) and last > start]
        if within and node.text.strip():
            marks += _marked(tree, node, within)
    if marks and marks[0].closest(SHADOW_ROOT) is None:
        marks[0]["id"] = ANCHOR
    elif marks:
        anchor_at(tree, marks[0], ANCHOR)
    return bool(marks)


def quote_in_text(text: str, quote: str) -> bool:
    return bool(_spans(_normalised(text), quote[:MAX_QUOTE_LENGTH], 0))


def _spans(text: str, quote: str, at: int) -> list[tuple[int, int]]:
    spans = []
    for part in filter(None, map(_normalised, OMISSION.split(quote))):
        if (at := text.find(part, at)) < 0:
            return []
        spans.append((at, at := at + len(part)))
    return spans


def _marked(tree: Node, node: Node, spans: list[tuple[int, int]]) -> list[Node]:
    text, marks, done = node.text, [], 0
    places = [at for at, character in enumerate(text) for _letter in _normalised(character)]
    for first, last in spans:
        start = 0 if first < 0 else places[first]
        end = len(text) if last > len(places) else places[last - 1] + 1
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        mark = tree.create_element("mark")
        mark["style"], mark.text = MARK_STYLE, text[max(start, done) : end]
        node.parent.insert_before(tree.create_text_node(text[done:start]), node)
        node.parent.insert_before(mark, node)
        marks.append(mark)
        done = end
    node.text = text[done:]
    return marks


def _shown_nodes(tree: Node) -> Iterator[Node]:
    """Yield the body's nodes in the order in which a browser shows them."""
    replaced = shown_children(open_shadow_roots(tree))
    waiting = [] if tree.body is None else [tree.body]
    while waiting:
        yield (node := waiting.pop())
        if not ((tag := node.tag).startswith("#") or tag in INVISIBLE_TAGS or node.hasattr("hidden")):
            waiting += reversed(replaced.get(node) or node.child_nodes[:])


def _normalised(text: str) -> str:
    return NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("ı", "i")
