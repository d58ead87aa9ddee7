"""The paragraphs of a DOCX, and how a link is added to one.

Names are matched without their namespace, which differs between the strict and the transitional form of the format.
"""

import re
from copy import deepcopy
from dataclasses import dataclass

from lxml import etree

from ingest.text.office import DOCX_BODY, OfficePackage
from perma.papers.office_paragraphs import Paragraph, local_name, walk

OTHER_PARTS = r"word/(footnotes|endnotes|header\d*|footer\d*)\.xml"
SKIPPED = frozenset({"p", "pPr", "rPr", "del", "moveFrom"})
"""A paragraph inside another is a text box's, and is read by itself."""
CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-", "footnoteReference": " ", "endnoteReference": " "}
FIELD_ARGUMENT = re.compile(r'(\\[lot]\s*)?(?:"([^"]*)"|([^\s"\\]\S*))')
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


@dataclass(slots=True)
class _Field:
    start: int
    instruction: str = ""


def read_parts(package: OfficePackage) -> tuple[dict[str, etree._Element], list[Paragraph]]:
    """Return the parts that hold text, and their paragraphs. A note follows the paragraph that refers to it."""
    parts = {name: package.part(name) for name in package.named(DOCX_BODY) + package.named(OTHER_PARTS)}
    main: list[Paragraph] = []
    notes: dict[tuple[str, str], list[Paragraph]] = {}
    for name, root in parts.items():
        targets = {
            relation.get("Id"): relation.get("Target", "")
            for relations in package.parts(re.escape(f"word/_rels/{name.removeprefix('word/')}.rels"))
            for relation in relations.iter("{*}Relationship")
        }
        for element in root.iter(_named_like(root, "p")):
            if next(element.iterancestors("{*}del", "{*}moveFrom"), None) is None:
                note = next(element.iterancestors("{*}footnote", "{*}endnote"), None)
                place = main if note is None else notes.setdefault((local_name(note), _attribute(note, "id")), [])
                place.append(_read(element, targets))
    ordered = []
    for paragraph in main:
        ordered += [paragraph, *(text for note in paragraph.notes for text in notes.pop(note, []))]
    return parts, ordered + [text for note in notes.values() for text in note]


def _read(element: etree._Element, targets: dict[str, str]) -> Paragraph:
    paragraph, starts = Paragraph(), []
    fields: list[_Field] = []
    for event, name, node in walk(element, SKIPPED):
        if name in ("hyperlink", "fldSimple"):
            if event == "start":
                starts.append(len(paragraph.text))
            elif name == "fldSimple":
                paragraph.add_link(starts.pop(), _field_target(_attribute(node, "instr")), node)
            else:
                target = _with_anchor(targets.get(_attribute(node, "id"), ""), _attribute(node, "anchor"))
                paragraph.add_link(starts.pop(), target, node)
        elif event == "end":
            continue
        elif name == "t" and node.tag == _named_like(element, "t"):
            # A raised number after an address is a note's mark.
            is_raised = any(
                _attribute(align, "val") == "superscript" for align in node.iterfind("../{*}rPr/{*}vertAlign")
            )
            paragraph.text += " " * is_raised
            paragraph.add_text(node.text, node)
        elif name in CHARACTERS:
            paragraph.add_text(CHARACTERS[name], node)
            if name.endswith("Reference"):
                paragraph.notes.append((name.removesuffix("Reference"), _attribute(node, "id")))
        elif name == "hlinkClick" and (run := next(node.iterancestors(_named_like(element, "r")), None)) is not None:
            paragraph.add_link(len(paragraph.text), targets.get(_attribute(node, "id"), ""), run)
        elif name == "instrText" and fields:
            fields[-1].instruction += node.text or ""
        elif name == "fldChar" and _attribute(node, "fldCharType") == "begin":
            fields.append(_Field(len(paragraph.text)))
        elif name == "fldChar" and _attribute(node, "fldCharType") == "end" and fields:
            field = fields.pop()
            paragraph.add_link(field.start, _field_target(field.instruction), node.getparent())
    for field in fields:  # It ends in a later paragraph.
        paragraph.add_link(field.start, _field_target(field.instruction), element[-1])
    return paragraph


def _field_target(instruction: str) -> str:
    """Return the address of a field such as `HYPERLINK "https://a.example/" \\l "clen-20" \\o "A tip"`."""
    kind, *arguments = [*instruction.split(maxsplit=1), ""]
    if kind.upper() != "HYPERLINK":
        return ""
    values: dict[str, str] = {}
    for switch, quoted, bare in FIELD_ARGUMENT.findall(re.sub(r"\\[hmn*](?!\S)", "", arguments[0])):
        values.setdefault(switch.strip(), quoted or bare)
    return _with_anchor(values.get("", ""), values.get("\\l", ""))


def _with_anchor(target: str, anchor: str) -> str:
    """Word stores an address's fragment apart from it."""
    return f"{target.partition('#')[0]}#{anchor}" if target and anchor else target


def add_link(paragraph: Paragraph, position: int, link: str) -> None:
    """Put ` [link]` at a position of the text, in the formatting of that place. Later positions must be done first."""
    last = paragraph.link_ending(position)
    if last is None:
        node = paragraph.node_before(position)
        last = run = _split_run(node.element, position - node.start)
    else:
        run = next((node.element.getparent() for node in reversed(paragraph.nodes) if node.start < position), last)
    plain = etree.Element(_named_like(run, "r"))
    plain.extend(deepcopy(properties) for properties in run.iterfind("{*}rPr"))
    etree.strip_elements(plain, "{*}rPrChange", "{*}vertAlign")
    linked = deepcopy(plain)
    if paragraph.link_ending(position) is not None:
        etree.strip_elements(plain, "{*}rStyle", "{*}u", "{*}color")
    runs = [
        _run(plain, "t", " ["),
        _run(linked, "fldChar", "begin"),
        _run(linked, "instrText", f' HYPERLINK "{link}" '),
        _run(linked, "fldChar", "separate"),
        _run(linked, "t", link),
        _run(linked, "fldChar", "end"),
        _run(plain, "t", "]"),
    ]
    for added in reversed(runs):
        last.addnext(added)


def _split_run(element: etree._Element, offset: int) -> etree._Element:
    """End a run at an offset in one of its elements, and return it. What follows goes to a new run."""
    run = element.getparent()
    rest = etree.Element(run.tag)
    if later := (element.text or "")[offset:]:
        rest = _run(rest, "t", later)
        element.text = element.text[:offset]
        element.set(XML_SPACE, "preserve")
    rest.extend(list(element.itersiblings()))
    if len(rest):
        rest[:0] = [deepcopy(properties) for properties in run.iterfind("{*}rPr")]
        run.addnext(rest)
    return run


def _run(empty: etree._Element, name: str, value: str) -> etree._Element:
    run = deepcopy(empty)
    content = etree.SubElement(run, _named_like(run, name))
    if name == "fldChar":
        content.set(_named_like(run, "fldCharType"), value)
    else:
        content.text = value
        content.set(XML_SPACE, "preserve")
    return run


def _named_like(element: etree._Element, name: str) -> str:
    return str(etree.QName(etree.QName(element).namespace, name))


def _attribute(element: etree._Element, name: str) -> str:
    return next((str(value) for key, value in element.items() if key.rpartition("}")[2] == name), "")
