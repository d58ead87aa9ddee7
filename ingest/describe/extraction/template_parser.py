"""The parser of a template's XML: a DCMI Description Set Profile with locations."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import IO

from django.utils.translation import gettext as _
from lxml import etree

from ingest.describe.extraction import selectors
from ingest.describe.extraction.selectors import Node
from ingest.describe.extraction.templates import (
    Constraint,
    DescriptionTemplate,
    Location,
    LocationFormat,
    StatementTemplate,
    Template,
    ValueType,
)
from ingest.describe.extraction.url_patterns import pattern_address
from ingest.describe.extraction.vocabularies import PREFIXES, RDFS, as_iri, normal_uri
from ingest.exceptions import Refusal
from ingest.text.charsets import decode

DSP = "{http://dublincore.org/xml/dc-dsp/2008/01/14}"
DXL = "{urn:hramba:dxl}"
MAX_BYTES = 256 * 1024
MAX_PATH = 2_000
NAME = re.compile(r"\w[\w .-]{0,79}")

CHILDREN = {
    f"{DSP}DescriptionSetTemplate": [f"{DSP}DescriptionTemplate", f"{DXL}match"],
    f"{DSP}DescriptionTemplate": [f"{DSP}StatementTemplate", f"{DSP}ResourceClass"],
    f"{DSP}StatementTemplate": [
        *(f"{DSP}{name}" for name in ("Property", "SubPropertyOf", "LiteralConstraint", "NonLiteralConstraint")),
        f"{DXL}location",
    ],
    f"{DXL}location": [f"{DXL}value"],
}
ATTRIBUTES = {
    f"{DSP}DescriptionSetTemplate": ["name", "extends"],
    f"{DSP}DescriptionTemplate": ["each"],
    f"{DSP}StatementTemplate": ["as"],
}


def read_template(source: bytes | str) -> Template:
    """Parse a template, without what it inherits: see `saved_templates.resolved`."""
    root = _parse(source)
    with _with_line_number(root):
        if root.tag != f"{DSP}DescriptionSetTemplate":
            raise Refusal(_("A template is a DescriptionSetTemplate in the namespace %s.") % DSP.strip("{}"))
        name, extends = _name(_dxl_attribute(root, "name")), _name(_dxl_attribute(root, "extends"))
    for node in root.iter(*CHILDREN):
        _check_spelling(node)
    descriptions = tuple(_description(node) for node in root.iterfind(f"{DSP}DescriptionTemplate"))
    if not (descriptions or extends):
        raise Refusal(_("The template has no DescriptionTemplate."))
    for node in root.iterfind(f"{DXL}match"):
        with _with_line_number(node):
            pattern_address(_short(node.text or ""))
    return Template(name, extends, _texts(root, f"{DXL}match"), descriptions)


def read_source(file: IO[bytes], name: str) -> bytes:
    """Read and validate a template file, and return its bytes. A refusal names the file."""
    source = file.read(MAX_BYTES + 1)
    try:
        read_template(source)
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from None
    return source


def template_text(source: bytes | str) -> str:
    """Return the XML as text to store and edit, without the declaration of an encoding that it no longer has."""
    if isinstance(source, bytes):
        try:
            source = decode(source, _parse(source).getroottree().docinfo.encoding)
        except LookupError as error:
            raise _malformed(1, str(error)) from None
    # The declaration's line stays, empty, so that messages count lines as the author's editor does.
    return re.sub(r"\A(\s*)<\?xml\s[^>]*\?>", r"\1", re.sub(r"\r\n?", "\n", source).removeprefix("\ufeff"))


def _parse(source: bytes | str) -> Node:
    if len(source) > MAX_BYTES:
        raise Refusal(_("A template can have at most %d KiB.") % (MAX_BYTES // 1024))
    if not source.strip():
        raise Refusal(_("The template is empty."))
    data = source if isinstance(source, bytes) else template_text(source).encode(errors="replace")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _malformed(error.lineno, re.sub(r",? line \d+, column \d+.*", "", error.msg, flags=re.DOTALL)) from None
    if root.getroottree().docinfo.doctype:
        raise Refusal(_("A template cannot declare XML entities or a DOCTYPE. Remove the declaration."))
    return root


def _malformed(line: int | None, reason: str) -> Refusal:
    message = _("Line %(line)d: the XML is not well-formed (%(reason)s).")
    return Refusal(message % {"line": line or 1, "reason": reason.strip()})


@contextmanager
def _with_line_number(node: Node) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(_("Line %(line)d: %(message)s") % {"line": node.sourceline, "message": refusal}) from None


def _check_spelling(node: Node) -> None:
    """Refuse unknown elements and attributes: a misspelt name would leave a valid template that finds nothing."""
    known = CHILDREN[node.tag]
    for child in node.iterchildren(f"{DSP}*", f"{DXL}*", "{}*"):
        if child.tag not in known:
            with _with_line_number(child):
                raise _unknown(_shown(child.tag), [_shown(tag) for tag in known])
    for name in node.attrib:
        if name.startswith(DXL) and name.removeprefix(DXL) not in ATTRIBUTES.get(node.tag, ["format"]):
            with _with_line_number(node):
                raise _unknown(_shown(name), [f"dxl:{attribute}" for attribute in ATTRIBUTES.get(node.tag, ["format"])])


def _shown(tag: str) -> str:
    return tag.replace(DSP, "").replace(DXL, "dxl:")


def _unknown(name: str, known: list[str]) -> Refusal:
    choices = " | ".join(get_close_matches(name, known, n=1, cutoff=0.75) or known)
    return Refusal(_("“%(name)s” cannot stand here. Write: %(choices)s.") % {"name": name[:80], "choices": choices})


def _description(node: Node) -> DescriptionTemplate:
    statements = tuple(_statement(child) for child in node.iterfind(f"{DSP}StatementTemplate"))
    with _with_line_number(node):
        if each := _short(_dxl_attribute(node, "each")):
            selectors.xpath(each)
        classes = tuple(_uri(text, node) for text in _texts(node, f"{DSP}ResourceClass"))
        return DescriptionTemplate(node.get("ID", ""), each, classes, *_occurrences(node), statements)


def _statement(node: Node) -> StatementTemplate:
    locations = tuple(location for child in node.iterfind(f"{DXL}location") for location in _locations(child))
    with _with_line_number(node):
        properties = _texts(node, f"{DSP}Property") or _texts(node, f"{DSP}SubPropertyOf")
        if not properties:
            raise Refusal(_("A StatementTemplate needs a Property."))
        value = node.find(f"{DSP}NonLiteralConstraint")
        refers = {} if value is None else value.attrib
        reading = _choice(_dxl_attribute(node, "as"), list(ValueType))
        return StatementTemplate(
            _uri(properties[0], node),
            next(iter(_texts(node, f"{{{RDFS}}}label")), ""),
            _choice(node.get("type", ""), ["literal", "nonliteral"]) or ("" if value is None else "nonliteral"),
            *_occurrences(node),
            ValueType(reading) if reading else None,
            locations,
            _constraint(node),
            # The profile's specification uses both names.
            refers.get("descriptionTemplateRef") or refers.get("descriptionTemplateID", ""),
        )


def _locations(node: Node) -> Iterator[Location]:
    with _with_line_number(node):
        written = _dxl_attribute(node, "format").replace("-", "").lower()
        format = LocationFormat(
            _choice(written, list(LocationFormat)) if written not in ("", "xpath") else LocationFormat.XPATH
        )
        if not _texts(node, f"{DXL}value"):
            raise Refusal(_("A dxl:location needs a dxl:value."))
    for value in node.iterfind(f"{DXL}value"):
        with _with_line_number(value):
            if not (path := _short(value.text or "")):
                continue
            if format is LocationFormat.XPATH:
                selectors.xpath(path)
            elif format is LocationFormat.CSS:
                selectors.css(path)
        yield Location(format, path)


def _constraint(node: Node) -> Constraint | None:
    literal = f"{DSP}LiteralConstraint/{DSP}"
    uris = _texts(node, f"{DSP}NonLiteralConstraint/{DSP}ValueURI")
    constraint = Constraint(
        options=_texts(node, f"{literal}LiteralOption") + uris,
        datatypes=tuple(_uri(text, node) for text in _texts(node, f"{literal}SyntaxEncodingScheme")),
        languages=tuple(text.lower() for text in _texts(node, f"{literal}Language")),
        tagged=_texts(node, f"{literal}LanguageOccurrence") == ("mandatory",),
    )
    return None if constraint == Constraint() else constraint


def _occurrences(node: Node) -> tuple[int | None, float | None]:
    # The examples of the profile's specification also write minOccur and maxOccur.
    least, most = ((node.get(f"{end}Occurs") or node.get(f"{end}Occur", "")).strip() for end in ("min", "max"))
    endless = most.lower() in ("infinity", "unbounded")
    if not all(re.fullmatch(r"[0-9]{0,9}", text) for text in (least, "" if endless else most)):
        raise Refusal(_("minOccurs is a whole number, and maxOccurs a whole number or “infinity”."))
    if least and most and not endless and int(least) > int(most):
        raise Refusal(_("minOccurs is greater than maxOccurs."))
    return int(least) if least else None, math.inf if endless else int(most) if most else None


def _uri(text: str, node: Node) -> str:
    prefix, _colon, rest = text.partition(":")
    uri = as_iri(f"{namespace}{rest}" if (namespace := (PREFIXES | node.nsmap).get(prefix)) else text)
    if uri is None or " " in text:
        raise Refusal(_("“%s” is not a URI such as http://purl.org/dc/elements/1.1/title.") % text[:200])
    return normal_uri(uri)


def _choice(text: str, choices: list[str]) -> str:
    if (choice := text.strip().lower()) and choice not in choices:
        raise _unknown(text, choices)
    return choice


def _name(text: str) -> str:
    if text and not NAME.fullmatch(text):
        raise Refusal(_("A template’s name is up to 80 letters, digits, spaces, dots and hyphens."))
    return text


def _short(text: str) -> str:
    if len(text := text.strip()) > MAX_PATH:
        raise Refusal(_("A location or pattern can have at most %d characters.") % MAX_PATH)
    return text


def _dxl_attribute(node: Node, name: str) -> str:
    """Return a DXL attribute, written with or without its prefix."""
    return str(node.get(f"{DXL}{name}") or node.get(name, "")).strip()


def _texts(node: Node, path: str) -> tuple[str, ...]:
    return tuple(text for child in node.iterfind(path) if (text := " ".join((child.text or "").split())))
