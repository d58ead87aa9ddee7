"""The highlighting of a quoted passage in a page.

Only letters and digits are compared, without case or accents: print and keyboards change the rest.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate

from perma.replay.html_rewriter import Node

ANCHOR = "hramba-quote"
MAX_QUOTE_LENGTH = 2000
OMISSION = re.compile(r"…|\.\s?\.\s?\.")
NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
INVISIBLE_TAGS = {"script", "style", "template", "select", "textarea", "iframe", "svg", "noframes"}
MARK_STYLE = "background:#ffe25c!important;color:#000!important;scroll-margin:30vh"


def mark_quote(tree: Node, quote: str) -> bool:
    """Mark the quote and return whether it was found. If it has ellipses, each part is marked."""
    nodes = list(_text_nodes(tree.body)) if tree.body is not None else []
    texts = [_normalised(node.text) for node in nodes]
    spans = _spans("".join(texts), quote[:MAX_QUOTE_LENGTH])
    marks = []
    for node, text, start in zip(nodes, texts, accumulate(map(len, texts), initial=0), strict=False):
        within = [(first - start, last - start) for first, last in spans if first < start + len(text) and last > start]
        if within and node.text.strip():
            marks += _marked(tree, node, within)
    if marks:
        marks[0]["id"] = ANCHOR
    return bool(marks)


def _spans(text: str, quote: str) -> list[tuple[int, int]]:
    spans, at = [], 0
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


def _text_nodes(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if (tag := node.tag) == "#text":
            yield node
        elif not (tag.startswith("#") or tag in INVISIBLE_TAGS or node.hasattr("hidden")):
            waiting += reversed(node.child_nodes[:])


def _normalised(text: str) -> str:
    return NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("ı", "i")
