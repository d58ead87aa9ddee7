"""The text and properties of DOCX and ODT files."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _
from lxml import etree

from ingest.exceptions import Refusal
from ingest.text.extracted_text import ExtractedText

MAX_INFLATED = 32 * 1024 * 1024
"""Bytes of XML in one file. Pictures are never unpacked."""

DOCX_BODY, ODT_BODY = r"word/document\d?\.xml", "content.xml"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
FO = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}"
PROPERTIES = {
    "title": "title", "creator": "creator", "initial-creator": "creator", "description": "description",
    "subject": "subject", "keywords": "keywords", "keyword": "keywords", "language": "language",
    "created": "created", "creation-date": "created", "modified": "modified", "date": "modified",
}  # fmt: skip


class OfficePackage:
    """The XML parts of a DOCX or an ODT."""

    def __init__(self, body: bytes) -> None:
        self.zip = zipfile.ZipFile(io.BytesIO(body))
        self.names = self.zip.namelist()
        self.allowance = MAX_INFLATED
        self.extension = "docx" if self.named(DOCX_BODY) else "odt"
        if self.extension == "odt" and ODT_BODY not in self.names:
            raise Refusal(_("The file is neither a DOCX nor an ODT document."))

    def named(self, pattern: str) -> list[str]:
        return [name for name in self.names if re.fullmatch(pattern, name)]

    def parts(self, pattern: str) -> list[etree._Element]:
        return [self.part(name) for name in self.named(pattern)]

    def properties(self) -> dict[str, str]:
        return _properties(self.parts(r"docProps/core\.xml" if self.extension == "docx" else r"meta\.xml"))

    def part(self, name: str) -> etree._Element:
        with self.zip.open(name) as part:
            xml = part.read(self.allowance + 1)
        self.allowance -= len(xml)
        if self.allowance < 0:
            raise Refusal(_("The document unpacks to more than %(limit)d MiB.") % {"limit": MAX_INFLATED // 2**20})
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True))


@contextmanager
def open_office(body: bytes) -> Iterator[OfficePackage]:
    """Open a DOCX or an ODT. Damage that shows while it is read is raised as a `Refusal`."""
    try:
        yield OfficePackage(body)
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, OSError, RuntimeError, ValueError) as error:
        raise Refusal(_("The document is damaged, cut short or locked with a password.")) from error


def read_office(body: bytes) -> ExtractedText:
    with open_office(body) as package:
        return _read_docx(package) if package.extension == "docx" else _read_odt(package)


def _read_docx(package: OfficePackage) -> ExtractedText:
    documents = package.parts(DOCX_BODY) + package.parts(r"word/(foot|end)notes\.xml")
    for document in documents:
        # A text box is stored twice, the second time for older programs.
        etree.strip_elements(document, "{*}Fallback", f"{W}moveFrom")
    # A style's id is in the author's language (Naslov1), its name always in English.
    heading_styles = {
        name.getparent().get(f"{W}styleId")
        for styles in package.parts(r"word/styles\.xml")
        for name in styles.iter(f"{W}name")
        if name.get(f"{W}val", "").lower().startswith(("heading", "title"))
    }
    body, properties = documents[0], package.properties()
    return ExtractedText(
        title=properties.get("title", ""),
        main="\n".join(map(_docx_text, documents)),
        rest="\n".join(map(_docx_text, package.parts(r"word/(header|footer)\d*\.xml"))),
        headings=[
            _docx_text(style.getparent().getparent())
            for style in body.iterfind(f".//{W}p/{W}pPr/{W}pStyle")
            if style.get(f"{W}val") in heading_styles
        ],
        bold=[
            _docx_text(bold.getparent().getparent())
            for bold in body.iterfind(f".//{W}r/{W}rPr/{W}b")
            if bold.get(f"{W}val") not in ("0", "false")
        ],
        hrefs=[
            relation.get("Target", "")
            for relations in package.parts(r"word/_rels/.*\.rels")
            for relation in relations.iter("{*}Relationship")
            if relation.get("Type", "").endswith("/hyperlink")
        ],
        properties=properties,
    )


def _docx_text(element: etree._Element) -> str:
    marks = {f"{W}p": "\n", f"{W}br": "\n", f"{W}cr": "\n", f"{W}tab": " ", f"{W}noBreakHyphen": "-"}
    return "".join(marks.get(node.tag) or node.text or "" for node in element.iter(f"{W}t", *marks))


def _read_odt(package: OfficePackage) -> ExtractedText:
    document = package.part(ODT_BODY)
    etree.strip_elements(document, f"{TEXT}tracked-changes", f"{TEXT}note-citation", "{*}annotation", with_tail=False)
    bold_styles = {
        style.getparent().get(f"{STYLE}name")
        for style in document.iterfind(f".//{STYLE}text-properties")
        if style.get(f"{FO}font-weight") == "bold"
    }
    properties = package.properties()
    return ExtractedText(
        title=properties.get("title", ""),
        main=_odt_text(document),
        rest="\n".join(map(_odt_text, package.parts(r"styles\.xml"))),
        headings=[_odt_text(heading) for heading in document.iter(f"{TEXT}h")],
        bold=[_odt_text(span) for span in document.iter(f"{TEXT}span") if span.get(f"{TEXT}style-name") in bold_styles],
        hrefs=[link.get("{http://www.w3.org/1999/xlink}href", "") for link in document.iter(f"{TEXT}a")],
        properties=properties,
    )


def _odt_text(element: etree._Element) -> str:
    marks = {f"{TEXT}p": "\n", f"{TEXT}h": "\n", f"{TEXT}line-break": "\n", f"{TEXT}s": " ", f"{TEXT}tab": " "}
    pieces = []
    for event, node in etree.iterwalk(element, events=("start", "end")):
        pieces.append(marks.get(node.tag, ""))
        if event == "start" and str(node.tag).startswith(TEXT):
            pieces.append(node.text or "")
        elif event == "end" and node is not element:
            pieces.append(node.tail or "")
    return "".join(pieces)


def _properties(parts: list[etree._Element]) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for part in parts:
        # In an ODT, `creator` is whoever saved the file last.
        if part.find(".//{*}initial-creator") is not None:
            etree.strip_elements(part, "{*}creator")
        for element in part.iter(etree.Element):
            if (name := PROPERTIES.get(etree.QName(element).localname)) and element.text:
                values.setdefault(name, []).append(
                    element.text[:10] if name in ("created", "modified") else element.text
                )
    return {name: ", ".join(found) for name, found in values.items()}
