"""What MARC 21 and UNIMARC share: fields, headings, ISO 2709 and MARCXML."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from lxml import etree
from pymarc import Field, Indicators, Leader, Record, Subfield, record_to_xml

from ingest.describe.formats.export_record import ExportRecord
from ingest.metadata.languages import marc_language
from ingest.metadata.names.parser import AuthorName, parse_name
from ingest.metadata.statements import Element, Statement

MARCXML = "http://www.loc.gov/MARC21/slim"
MARCXML_SCHEMA = "http://www.loc.gov/standards/marcxml/schema/MARC21slim.xsd"
MAX_RECORD, MAX_FIELD = 99_999, 9_999
"""In bytes: ISO 2709 has five digits for a record's length and four for a field's."""
DIRECTORY_ENTRY, FRAME = 12, 26


def control(tag: str, data: str) -> Field:
    return Field(tag=tag, data=data)


def field(tag: str, indicators: str, *pairs: str) -> Field:
    """Build a field from alternating subfield codes and values. Empty values and overlong URLs are left out."""
    subfields, room = [], MAX_FIELD - 3
    for code, value in zip(pairs[::2], pairs[1::2], strict=True):
        fitting = value.encode()[: max(0, min(room - 2, 9_000))].decode(errors="ignore")
        if fitting and (fitting == value or code != "u"):
            subfields.append(Subfield(code, fitting))
            room -= len(fitting.encode()) + 2
    return Field(tag=tag, indicators=Indicators(*indicators), subfields=subfields)


def assembled(leader: str, fields: Iterable[Field]) -> Record:
    """Build a record from fields in order of importance, leaving out those that do not fit."""
    record, room = Record(to_unicode=False, force_utf8=True), MAX_RECORD - FRAME
    record.leader = Leader(leader)
    kept = []
    for marc_field in fields:
        size = len(marc_field.as_marc("utf-8")) + DIRECTORY_ENTRY
        if (marc_field.data or marc_field.subfields) and size <= room:
            kept.append(marc_field)
            room -= size
    record.fields = sorted(kept, key=lambda marc_field: marc_field.tag)
    return record


def xml_of(record: Record) -> Any:
    root = etree.fromstring(record_to_xml(record, namespace=True))  # type: ignore[no-untyped-call]
    # The schema allows only this ending of the leader, which describes a directory that XML does not have.
    root[0].text = f"{root[0].text[:20]}4500"
    return root


def named_agents(entry: ExportRecord) -> list[tuple[Statement, AuthorName]]:
    """Return the creators and then the contributors, each with the reading of their name."""
    language, publishers = entry.first(Element.LANGUAGE), entry.values(Element.PUBLISHER)
    agents = (*entry.having(Element.CREATOR), *entry.having(Element.CONTRIBUTOR))
    return [(agent, parse_name(agent.value, language, publishers)) for agent in agents]


def title_proper(entry: ExportRecord) -> str:
    devised = entry.url or _("Untitled")
    return entry.first(Element.TITLE) or f"[{devised}]"


def languages(entry: ExportRecord) -> list[str]:
    """Return the record's MARC language codes, each once: `en-GB` and `en-US` are both `eng`."""
    return list(dict.fromkeys(map(marc_language, entry.values(Element.LANGUAGE)))) or ["und"]


def agency() -> str:
    return str(settings.HRAMBA_MARC_AGENCY or settings.HRAMBA_NAME)


def cataloguing_language() -> str:
    return marc_language(translation.get_language() or "en")


def source_note(entry: ExportRecord) -> str:
    if entry.captured_at is None:
        return _("Description based on the online resource.")
    return _("Description based on the copy archived on %(date)s.") % {"date": entry.captured_at.date().isoformat()}


def draft_note(entry: ExportRecord) -> str:
    return "" if entry.approved else _("Draft record: made by a program and not yet approved by a librarian.")
