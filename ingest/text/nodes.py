"""Finding and reading the elements of a Resiliparse tree, at a cost that no nesting multiplies."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from html import unescape
from typing import Any, TypeAlias, TypeVar
from urllib.parse import urljoin

from stringzilla import contains

Node: TypeAlias = Any
"""An element of a Resiliparse tree."""
Tree: TypeAlias = Any
T = TypeVar("T")

MAX_NODES = 10_000
MAX_CANDIDATES = 100
MAX_VALUE = 200_000
MAX_READ = 4_000_000
"""Characters that one syntax reads of a page. Nested properties would each read the same text again."""
_UNSHOWN = re.compile(r"<(script|style|template)\b(?:[^<]++|<(?!/\1>))*+|<!--(?:[^-]++|-(?!->))*+--")
_BLOCK = re.compile(
    r"</?(?:address|article|aside|blockquote|br|d[dlt]|div|fig\w+|footer|h[1-6r]|header|li|main|nav|[ou]l|option|p|pre"
    r"|section|table|t[dhr])(?=[ >])"
)
_ADJOINING = re.compile(r"</(?:a|span|time)>(?=<(?:a|span|time)[ >])")
# The serialiser puts every attribute's value in double quotes.
_TAG = re.compile(r'<(?:[^>"]++|"[^"]*+"?)*+>?')
_IMAGE = re.compile(r'<img\b(?:[^>"]++|"[^"]*+"?)*+>?')
_ALT, _SRC = re.compile(r' alt="([^"]*)"'), re.compile(r' src="([^"]*)"')


def present(selectors: Mapping[str, str], html: str) -> str:
    """Join the selectors whose key occurs in the page's source. Each selector costs a test of every element."""
    return ",".join(dict.fromkeys(selector for telltale, selector in selectors.items() if contains(html, telltale)))


def matching(node: Node, selector: str) -> Iterator[Node]:
    """Yield the elements that match, of the first `MAX_CANDIDATES` that match the selectors' last steps.

    A selector such as `main time` looks through all the ancestors of every `time`, however many and deep they are.
    """
    last_steps = ",".join(part.rpartition(" ")[2] for part in selector.split(","))
    return (found for found in node.query_selector_all(last_steps)[:MAX_CANDIDATES] if found.matches(selector))


def inherited(node: Node, known: dict[Node, T], top: T, step: Callable[[Node, T], T]) -> T:
    """Return a value that each element derives by `step` from its parent's. `known` keeps those already derived."""
    path = []
    while node is not None and node not in known:
        path.append(node)
        node = node.parent_element
    value = top if node is None else known[node]
    for node in reversed(path):
        value = known[node] = step(node, value)
    return value


def absolute(reference: str, base: str) -> str:
    """Resolve an address, or return an empty string if it cannot be read."""
    with suppress(ValueError):
        return urljoin(base, reference.strip())
    return ""


class TextReader:
    """Reads elements' text until `MAX_READ` is used up."""

    def __init__(self) -> None:
        self._left = MAX_READ

    def content(self, node: Node) -> str:
        """Return an element's text as it stands in the page, like the DOM's `textContent`."""
        return self._counted(node.text or "") if self._left > 0 else ""

    def markup(self, node: Node) -> str:
        return self._counted(node.inner_html) if self._left > 0 else ""

    def shown(self, node: Node, images: Callable[[str | None, str], str] | None = None) -> str:
        """Return an element's visible text, a line for each block. `images` gives the text for an `alt` and a `src`."""
        if node.first_element_child is None:
            return " ".join(self.content(node).split())
        html = _UNSHOWN.sub("<", " ".join(self.markup(node).split()))
        if images:
            html = _IMAGE.sub(lambda image: _image_text(image[0], images), html)
        lines = unescape(_TAG.sub("", _BLOCK.sub("\n<", _ADJOINING.sub(r"\g<0> ", html)))).split("\n")
        return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))

    def _counted(self, text: str) -> str:
        self._left -= len(text)
        return text[:MAX_VALUE]


def _image_text(tag: str, text_for: Callable[[str | None, str], str]) -> str:
    alt, source = _ALT.search(tag), _SRC.search(tag)
    return f" {text_for(alt[1] if alt else None, source[1] if source else '').replace('<', '&lt;')} "
