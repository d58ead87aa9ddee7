"""Simple Dublin Core, as HTML tags, XML, JSON and a spreadsheet's row."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from lxml import etree

from ingest.csv_writer import csv_lines
from ingest.describe.formats.export_record import ExportRecord
from ingest.metadata.statements import UDC, Element, Source, Statement

DC = "http://purl.org/dc/elements/1.1/"
OAI_DC = "http://www.openarchives.org/OAI/2.0/oai_dc/"
OAI_DC_SCHEMA = "http://www.openarchives.org/OAI/2.0/oai_dc.xsd"
XSI = "http://www.w3.org/2001/XMLSchema-instance"
SCHEMA_LOCATION = f"{{{XSI}}}schemaLocation"


def meta_tags(entry: ExportRecord) -> str:
    lines = [f'<link rel="schema.DC" href="{DC}">']
    for statement in entry.statements:
        lines.append(f'<meta name="DC.{statement.element.value}" content="{escape(_simple_value(statement))}">')
    return "\n".join(lines) + "\n"


def oai_dc(entry: ExportRecord) -> Any:
    root = etree.Element(f"{{{OAI_DC}}}dc", nsmap={"oai_dc": OAI_DC, "dc": DC, "xsi": XSI})
    root.set(SCHEMA_LOCATION, f"{OAI_DC} {OAI_DC_SCHEMA}")
    archived = [Statement(Element.IDENTIFIER, entry.archived_at, Source.CAPTURE)] if entry.archived_at else []
    for statement in (*entry.statements, *archived):
        etree.SubElement(root, f"{{{DC}}}{statement.element.value}").text = _simple_value(statement)
    return root


def _simple_value(statement: Statement) -> str:
    # Simple Dublin Core has no schemes, and a bare number would tell nobody what it is.
    return f"info:eu-repo/classification/udc/{statement.value}" if statement.scheme == UDC else statement.value


def spreadsheet(entries: Iterable[ExportRecord]) -> Iterator[str]:
    header = ["id", "kind", "state", "number", "url", "archived_at", *Element.values, "udc"]
    return csv_lines(header, map(_row, entries))


def _row(entry: ExportRecord) -> list[str]:
    facts = [entry.id, "site" if entry.is_site else "page", "approved" if entry.approved else "draft", entry.number]
    cells = [*map(entry.values, Element), [udc.value for udc in entry.classes]]
    return [*facts, entry.url, entry.archived_at, *(" | ".join(values) for values in cells)]
