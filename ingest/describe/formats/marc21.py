"""A record in MARC 21, as a monograph for a page and an integrating resource for a site."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _
from pymarc import Field, Record

from ingest.describe.formats import marc
from ingest.describe.formats.export_record import ExportRecord
from ingest.describe.formats.marc import control, field
from ingest.metadata.languages import marc_language
from ingest.metadata.names.parser import NameKind
from ingest.metadata.statements import DCMI_TYPES, Element, Source

ARTICLES = {
    "eng": "the|an|a",
    "ger": "der|die|das|den|dem|des|eine[mnrs]?|ein",
    "fre": "les|le|la|une|un|l['’]",
    "ita": "il|lo|la|gli|le|i|un[oa]?|l['’]|un['’]",
    "spa": "el|l[ao]s?|una?",
    "por": "[ao]s?|uma?",
    "dut": "de|het|een",
    "hun": "az?|egy",
}
ACCESS_METHODS = {"http": "4", "https": "4", "ftp": "1"}
"""The first indicator of 856, by the address's scheme."""


class MaterialType(NamedTuple):
    """How one kind of content is coded. `|` says that no attempt was made to code a position."""

    record_type: str
    """Leader/06, which decides what the positions of `fixed` mean."""
    fixed: str
    """008/18-34."""
    file_type: str
    """006/09."""
    term: str
    code: str
    """RDA's content type, for 336."""


TEXT = MaterialType("a", "|||| o    |000 | ", "d", "text", "txt")
IMAGE = MaterialType("k", "nnn       |o   in", "c", "still image", "sti")
MATERIALS = {
    "MovingImage": MaterialType("g", "---       |o   v|", "c", "two-dimensional moving image", "tdi"),
    "Sound": MaterialType("i", "||nn o      || n ", "h", "sounds", "snd"),
    "Image": IMAGE,
    "StillImage": IMAGE,
    "Dataset": MaterialType("m", "     o  | |      ", "|", "computer dataset", "cod"),
    "Software": MaterialType("m", "     o  b |      ", "b", "computer program", "cop"),
}
UPDATING_SITE = "uu w o    |0    2"
"""008/18-34 of a continuing resource: of unknown frequency, online, and with one record for all its iterations."""


def marc21(entry: ExportRecord) -> Record:
    material = MATERIALS.get(entry.first(Element.TYPE), TEXT)
    # Encoding level 7 is minimal and 5 preliminary; “c” says that ISBD's punctuation is left out.
    level, encoding = "i" if entry.is_site else "m", "7" if entry.approved else "5"
    leader = f"00000n{material.record_type}{level} a2200000{encoding}c 4500"
    fields = (*_control_fields(entry, material), *_description(entry, material), *_access_points(entry))
    return marc.assembled(leader, fields)


def non_filing(title: str, language: str) -> int:
    """Count the characters that a sort must skip: an initial article, with the marks and spaces around it."""
    articles = ARTICLES.get(marc_language(language))
    match = re.match(rf"\W*(?:{articles})(?:(?<=['’])|\s)\W*(?=\w)", title, re.IGNORECASE) if articles else None
    return match.end() if match and match.end() <= 9 else 0


def _dates(entry: ExportRecord) -> str:
    """Return 008/06-14."""
    if entry.last_year:
        return f"{'d' if entry.is_site else 'm'}{entry.year}{entry.last_year}"
    if entry.is_site:
        return f"c{entry.year or 'uuuu'}9999"
    return f"s{entry.year}    " if entry.year else "nuuuuuuuu"


def _control_fields(entry: ExportRecord, material: MaterialType) -> Iterator[Field]:
    fixed = UPDATING_SITE if entry.is_site and material is TEXT else material.fixed
    language = marc_language(entry.first(Element.LANGUAGE))
    yield control("001", entry.id or "draft")
    yield control("003", marc.agency())
    yield control("005", f"{entry.changed_at:%Y%m%d%H%M%S}.0")
    # 006 holds the sides of a resource for which its 008 has no positions.
    if material.record_type != "m":
        yield control("006", f"m     o  {material.file_type} |      ")
    if entry.is_site and material is not TEXT:
        yield control("006", f"s{UPDATING_SITE}")
    yield control("007", "cr |n|||||||||")
    yield control("008", f"{entry.changed_at:%y%m%d}{_dates(entry)}xx {fixed}{language} d")


def _description(entry: ExportRecord, material: MaterialType) -> Iterator[Field]:
    title, creators = marc.title_proper(entry), entry.having(Element.CREATOR)
    has_main_entry = bool(creators) and marc.named_agents(entry)[0][1].kind is not NameKind.UNKNOWN
    indicators = f"{int(has_main_entry)}{non_filing(title, entry.first(Element.LANGUAGE))}"
    yield field("245", indicators, "a", title, "c", ", ".join(creator.value for creator in creators))
    if entry.archived_at:
        yield field("856", "41", "u", entry.archived_at, "z", _("Archived copy"))
    if entry.url:
        method = ACCESS_METHODS.get(entry.url.partition(":")[0].lower(), " ")
        yield field("856", f"{method}0", "u", entry.url, "q", entry.first(Element.FORMAT), "z", _("Original address"))
    yield field("035", "  ", "a", entry.number)
    yield field("040", "  ", "a", marc.agency(), "b", marc.cataloguing_language(), "e", "rda", "c", marc.agency())
    yield field("042", "  ", "a", "dc")
    for udc in entry.classes:
        yield field("080", "  ", "a", udc.value, "2", udc.edition)
    yield field(
        "264", " 1",
        "a", _("[Place of publication not identified]"),
        "b", entry.first(Element.PUBLISHER) or _("[publisher not identified]"),
        "c", entry.years or _("[date of publication not identified]"),
    )  # fmt: skip
    yield field("300", "  ", "a", _("1 online resource"))
    yield field("336", "  ", "a", material.term, "b", material.code, "2", "rdacontent")
    yield field("337", "  ", "a", "computer", "b", "c", "2", "rdamedia")
    yield field("338", "  ", "a", "online resource", "b", "cr", "2", "rdacarrier")
    yield field("500", "  ", "a", marc.draft_note(entry))
    yield field("588", "  ", "a", marc.source_note(entry))
    yield from (field("246", "3 ", "a", value) for value in entry.values(Element.TITLE)[1:])
    for element, tag, indicators, code in (
        (Element.DESCRIPTION, "520", "  ", "a"),
        (Element.COVERAGE, "522", "8 ", "a"),
        (Element.RIGHTS, "540", "  ", "a"),
        (Element.SOURCE, "786", "0 ", "n"),
    ):
        yield from (field(tag, indicators, code, value) for value in entry.values(element))
    if len(languages := marc.languages(entry)) > 1:
        yield field("041", "  ", *(part for code in languages for part in ("a", code)))


def _access_points(entry: ExportRecord) -> Iterator[Field]:
    for place, (agent, name) in enumerate(marc.named_agents(entry)):
        is_creator = agent.element is Element.CREATOR
        role = ("4", "aut" if is_creator else "ctb", "0", agent.uri)
        block = "1" if is_creator and not place else "7"
        if name.kind is NameKind.PERSON:
            yield field(f"{block}00", "1 ", "a", f"{name.family}, {name.given}", "c", name.generation, *role)
        elif name.kind is NameKind.BODY:
            yield field(f"{block}10", "2 ", "a", agent.value, *role)
        else:
            yield field("720", "  ", "a", agent.value, *role)
    for subject in entry.having(Element.SUBJECT):
        if subject.uri:
            yield field("650", " 4", "a", subject.value, "0", subject.uri)
        else:
            yield field("653", "  ", "a", subject.value)
    for value in entry.values(Element.TYPE):
        yield field("655", " 7", "a", value, "2", "dct") if value in DCMI_TYPES else field("655", " 4", "a", value)
    for value in entry.values(Element.IDENTIFIER):
        if value.startswith("https://doi.org/"):
            yield field("024", "7 ", "a", value.removeprefix("https://doi.org/"), "2", "doi")
        elif value != entry.url:
            yield field("024", "8 ", "a", value)
    # A page's links are no bibliographic relations until a librarian adds them as such.
    for relation in entry.having(Element.RELATION):
        if relation.source is not Source.LINKS:
            yield field("787", "0 ", "o", relation.value)
