"""What the readers of DOCX and ODT share: a paragraph that knows where in the XML each of its characters is."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from perma.papers.mentions import Mention, link_target, mentions_in


@dataclass(frozen=True, slots=True)
class TextNode:
    start: int
    end: int
    element: etree._Element
    is_tail: bool = False


@dataclass(slots=True)
class Paragraph:
    text: str = ""
    nodes: list[TextNode] = field(default_factory=list)
    links: list[tuple[Mention, etree._Element]] = field(default_factory=list)
    """Each with the element that it ends with."""
    notes: list[tuple[str, str]] = field(default_factory=list)
    """The kind and id of each note that it refers to, where notes are stored apart."""

    def add_text(self, text: str | None, element: etree._Element, *, is_tail: bool = False) -> None:
        if text:
            self.nodes.append(TextNode(len(self.text), len(self.text) + len(text), element, is_tail))
            self.text += text

    def add_link(self, start: int, href: str, last: etree._Element) -> None:
        """Record a link from `start` to the end of the text so far."""
        if url := link_target(href):
            self.links.append((Mention(start, len(self.text), url), last))

    def mentions(self) -> list[Mention]:
        return mentions_in(self.text, [link for link, _last in self.links])

    def link_ending(self, position: int) -> etree._Element | None:
        """Return the last element of the link that a position is in, or at the end of."""
        inside = (last for link, last in reversed(self.links) if link.start < position <= link.end)
        empty = (last for link, last in self.links if link.start == position == link.end)
        return next(inside, next(empty, None))

    def node_before(self, position: int) -> TextNode:
        return next(node for node in reversed(self.nodes) if node.start < position)


def local_name(element: etree._Element) -> str:
    """Return an element's name without its namespace, or "" for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def walk(element: etree._Element, skipped: frozenset[str]) -> Iterator[tuple[str, str, etree._Element]]:
    """Yield `start` and `end` with each descendant's name. Of a skipped element, only these two are yielded."""
    for child in element:
        name = local_name(child)
        yield "start", name, child
        if name not in skipped:
            yield from walk(child, skipped)
        yield "end", name, child
