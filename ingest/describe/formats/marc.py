"""What MARC 21 and UNIMARC share: fields, headings, ISO 2709 and MARCXML."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from lxml import etree
from pymarc import Field, Indicators, Leader, Record, Subfield

from ingest.describe.formats.dublin_core import SCHEMA_LOCATION, XSI
from ingest.describe.formats.export_record import ExportRecord
from ingest.metadata.draft.personal_names import is_surely_personal
from ingest.metadata.languages import marc_language
from ingest.metadata.statements import Element, Statement

MARCXML = "http://www.loc.gov/MARC21/slim"
MARCXML_SCHEMA = "http://www.loc.gov/standards/marcxml/schema/MARC21slim.xsd"
MAX_RECORD, MAX_FIELD = 99_999, 9_999
"""Bytes: ISO 2709 has five digits for the one and four for the other."""
DIRECTORY_ENTRY, FRAME = 12, 26


def control(tag: str, data: str) -> Field:
    return Field(tag=tag, data=data)


def field(tag: str, indicators: str, *pairs: str) -> Field:
    """`pairs` are codes and values in turn. An empty value is left out, and so is an address too long for the field."""
    subfields, room = [], MAX_FIELD - 3
    for code, value in zip(pairs[::2], pairs[1::2], strict=True):
        fitting = value.encode()[: max(0, min(room - 2, 9_000))].decode(errors="ignore")
        if fitting and (fitting == value or code != "u"):
            subfields.append(Subfield(code, fitting))
            room -= len(fitting.encode()) + 2
    return Field(tag=tag, indicators=Indicators(*indicators), subfields=subfields)


def assembled(leader: str, fields: Iterable[Field]) -> Record:
    """Give the fields that matter most first: those that no longer fit are left out."""
    record, room = Record(to_unicode=False, force_utf8=True), MAX_RECORD - FRAME
    record.leader = Leader(leader)
    kept = []
    for one in fields:
        size = len(one.as_marc("utf-8")) + DIRECTORY_ENTRY
        if (one.data or one.subfields) and size <= room:
            kept.append(one)
            room -= size
    record.fields = sorted(kept, key=lambda one: one.tag)
    return record


def xml_of(record: Record) -> Any:
    root = etree.Element(f"{{{MARCXML}}}record", nsmap={None: MARCXML, "xsi": XSI})
    root.set(SCHEMA_LOCATION, f"{MARCXML} {MARCXML_SCHEMA}")
    # The schema allows only this ending, which tells of a directory that XML does not have.
    etree.SubElement(root, f"{{{MARCXML}}}leader").text = f"{str(record.leader)[:20]}4500"
    for one in record.fields:
        if one.is_control_field():
            etree.SubElement(root, f"{{{MARCXML}}}controlfield", tag=one.tag).text = one.data
            continue
        data = etree.SubElement(root, f"{{{MARCXML}}}datafield", tag=one.tag, ind1=one.indicator1, ind2=one.indicator2)
        for code, value in one.subfields:
            etree.SubElement(data, f"{{{MARCXML}}}subfield", code=code).text = value
    return root


def surname_first(name: Statement) -> tuple[str, str] | None:
    """Surname and given names, where it is plain which is which. Any other name stays uncontrolled."""
    surname, comma, given = name.value.partition(", ")
    if comma and "," not in given and len(name.value.split()) <= 5 and not given.endswith((".o.", "Inc.", "Ltd.")):
        return surname, given
    words = name.value.split()
    return (words[1], words[0]) if len(words) == 2 and is_surely_personal(name.value) else None


def title_proper(entry: ExportRecord) -> str:
    devised = entry.url or _("Untitled")
    return entry.first(Element.TITLE) or f"[{devised}]"


def languages(entry: ExportRecord) -> list[str]:
    """Each code once, though `en-GB` and `en-US` are two values."""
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
