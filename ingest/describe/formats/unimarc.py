"""A record in UNIMARC, on which COMARC is built."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from pymarc import Field, Record

from ingest.describe.formats import marc
from ingest.describe.formats.export_record import ExportRecord
from ingest.describe.formats.marc import control, field
from ingest.metadata.names.parser import NameKind
from ingest.metadata.statements import Element

AUTHOR, OTHER = "070", "570"
"""Relator codes."""


def unimarc(entry: ExportRecord) -> Record:
    # Encoding level 1 is a record made without the item in hand, 3 one that is less than full.
    leader = f"00000na{'i' if entry.is_site else 'm'}0 2200000{'1' if entry.approved else '3'}i 450 "
    return marc.assembled(leader, (*_description(entry), *_access_points(entry)))


def _processing_data(entry: ExportRecord) -> str:
    """Return field 100: dates, audience, the language of cataloguing, and “50” for Unicode."""
    dates = f"a{entry.year:4}9999" if entry.is_site else f"{'d' if entry.year else 'u'}{entry.year:8}"
    if entry.last_year:
        dates = f"{'b' if entry.is_site else 'g'}{entry.year}{entry.last_year}"
    return f"{entry.changed_at:%Y%m%d}{dates}u  u0{marc.cataloguing_language()}y50      ||"


def _description(entry: ExportRecord) -> Iterator[Field]:
    yield control("001", entry.id or "draft")
    yield control("005", f"{entry.changed_at:%Y%m%d%H%M%S}.0")
    yield field("035", "  ", "a", entry.number)
    yield field("100", "  ", "a", _processing_data(entry))
    yield field("101", "0 ", *(part for code in marc.languages(entry) for part in ("a", code)))
    yield field("135", "  ", "a", "dr|||||||||||")
    yield field("200", "1 ", "a", marc.title_proper(entry), "f", ", ".join(entry.values(Element.CREATOR)))
    yield field("210", "  ", "c", entry.first(Element.PUBLISHER), "d", entry.years)
    yield field("801", " 0", "b", marc.agency(), "c", f"{entry.changed_at:%Y%m%d}")
    if entry.archived_at:
        yield field("856", "4 ", "u", entry.archived_at, "z", _("Archived copy"))
    if entry.url:
        yield field("856", "4 ", "u", entry.url, "q", entry.first(Element.FORMAT), "z", _("Original address"))
    yield from (field("675", "  ", "a", udc.value, "v", udc.edition) for udc in entry.classes)
    for note in (marc.draft_note(entry), marc.source_note(entry), *entry.values(Element.RIGHTS)):
        yield field("300", "  ", "a", note)
    yield from (field("330", "  ", "a", value) for value in entry.values(Element.DESCRIPTION))
    yield from (field("517", "1 ", "a", value) for value in entry.values(Element.TITLE)[1:])


def _access_points(entry: ExportRecord) -> Iterator[Field]:
    for place, (agent, name) in enumerate(marc.named_agents(entry)):
        is_creator = agent.element is Element.CREATOR
        role = ("3", agent.uri, "4", AUTHOR if is_creator else OTHER)
        responsibility = "2" if not is_creator else "1" if place else "0"
        if name.kind is NameKind.PERSON:
            yield field(f"70{responsibility}", " 1", "a", name.family, "b", name.given, "c", name.generation, *role)
        elif name.kind is NameKind.BODY:
            yield field(f"71{responsibility}", "02", "a", agent.value, *role)
        else:
            yield field("730", "0 ", "a", agent.value, *role[2:])
    for subject in entry.having(Element.SUBJECT):
        if subject.uri:
            yield field("606", "  ", "a", subject.value, "3", subject.uri)
        else:
            yield field("610", "0 ", "a", subject.value)
