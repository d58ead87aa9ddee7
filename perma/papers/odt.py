"""The paragraphs of an ODT, and how a link is added to one."""

import re

from lxml import etree

from ingest.text.office import ODT_BODY, STYLE, TEXT, OfficePackage
from perma.papers.office_paragraphs import Paragraph, walk

XLINK = "{http://www.w3.org/1999/xlink}"
APART = frozenset({"note", "annotation", "frame", "custom-shape", "p", "h"})
"""Their text is not their paragraph's."""
SPACES = frozenset({"s", "tab", "line-break", "note"})
TAKE_LINKS = (f"{TEXT}p", f"{TEXT}h", f"{TEXT}span", f"{TEXT}meta")


def read_parts(package: OfficePackage) -> tuple[dict[str, etree._Element], list[Paragraph]]:
    """Return the parts that hold text, and their paragraphs. A note follows the paragraph that it is in."""
    parts = {name: package.part(name) for name in (ODT_BODY, *package.named(r"styles\.xml"))}
    paragraphs = []
    for root in parts.values():
        raised = {
            properties.getparent().get(f"{STYLE}name")
            for properties in root.iter(f"{STYLE}text-properties")
            if re.match(r"super|[1-9]", properties.get(f"{STYLE}text-position", ""))
        }
        for element in root.iter(f"{TEXT}p", f"{TEXT}h"):
            if next(element.iterancestors(f"{TEXT}tracked-changes", "{*}annotation"), None) is None:
                paragraphs.append(_read(element, raised))
    return parts, paragraphs


def _read(element: etree._Element, raised: set[str]) -> Paragraph:
    paragraph = Paragraph()
    starts: list[int] = []
    paragraph.add_text(element.text, element)
    for event, name, node in walk(element, APART):
        if event == "end":
            if name == "a":
                paragraph.add_link(starts.pop(), node.get(f"{XLINK}href", ""), node)
            paragraph.add_text(node.tail, node, is_tail=True)
            continue
        if name == "a":
            starts.append(len(paragraph.text))
        # A raised number after an address is a note's mark.
        if name in SPACES or (name == "span" and node.get(f"{TEXT}style-name") in raised):
            paragraph.text += " "
        if name and name not in APART and node.tag.startswith(TEXT):
            paragraph.add_text(node.text, node)
    paragraph.text = paragraph.text.replace("\n", " ")
    return paragraph


def add_link(paragraph: Paragraph, position: int, link: str) -> None:
    """Put ` [link]` at a position of the text, in the formatting of that place. Later positions must be done first."""
    added = etree.Element(f"{TEXT}a", {f"{XLINK}type": "simple", f"{XLINK}href": link}, {"xlink": XLINK[1:-1]})
    added.text = link
    last, offset = paragraph.link_ending(position), 0
    if last is None:
        node = paragraph.node_before(position)
        last = node.element
        if node.is_tail:
            offset = position - node.start
        elif last.tag in TAKE_LINKS:
            last.text, added.tail = _parted(last.text, position - node.start)
            last.insert(0, added)
            return
    else:
        added.attrib.update({name: value for name, value in last.items() if name.endswith("style-name")})
    before, added.tail = _parted(last.tail or "", offset)
    last.tail = before
    last.getparent().insert(last.getparent().index(last) + 1, added)


def _parted(text: str, offset: int) -> tuple[str, str]:
    return f"{text[:offset]} [", f"]{text[offset:]}"
