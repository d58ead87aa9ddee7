"""A UDC scheme from SKOS (RDF/XML or Turtle) or from a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyoxigraph
from django.utils.translation import gettext as _
from lxml import etree

from classify.udc.notation import MAX_LENGTH, InvalidNotation, digits_of, parse
from classify.udc.readers.files import head_of, is_xml, read_bytes
from classify.udc.scheme_entries import SchemeEntry
from ingest.exceptions import Refusal
from ingest.text.charsets import decode
from ingest.text.languages import detect
from ingest.text.tables import read_table
from ingest.text.words import clean

SKOS = "http://www.w3.org/2004/02/skos/core#"
ROLES = {
    SKOS + "notation": "notation",
    SKOS + "prefLabel": "caption",
    SKOS + "altLabel": "note",
    SKOS + "hiddenLabel": "note",
    SKOS + "note": "note",
    "http://udcdata.info/udc-schema#includingNote": "note",
    "http://www.w3.org/2002/07/owl#versionInfo": "version",
    "http://purl.org/dc/terms/modified": "modified",
}
CAPTION_HEADINGS = ["caption", "label", "preflabel", "name", "title", "description", "naziv", "opis", "oznaka", "ime"]
LANGUAGE_HEADINGS = {"sl": ["sl", "slv", "slovene", "slovensko"], "en": ["en", "eng", "english", "angleško"]}
COLUMNS = {
    "notation": ["udc", "udk", "class", "number", "code", "vrstilec", "notacija"],
    "caption": CAPTION_HEADINGS,
    **{
        language: [f"{heading} {name}" for heading in ("", *CAPTION_HEADINGS) for name in names]
        for language, names in LANGUAGE_HEADINGS.items()
    },
    "note": ["notes", "including", "words", "keywords", "opomba", "vključuje", "besede"],
    "uri": ["url"],
}
MAX_ENTRIES = 500_000
MAX_CAPTION = 2000
_TURTLE = re.compile(r"^\s*(@prefix|@base|PREFIX\s|BASE\s|<[^>\s]*>\s+(a\s|<))", re.MULTILINE | re.IGNORECASE)

Literals = dict[str, list[tuple[str, str]]]
"""A concept's (language, text) pairs, by their role in `ROLES`."""


@dataclass(frozen=True, slots=True)
class SchemeFile:
    entries: list[SchemeEntry]
    edition: str
    """As the file names it, or else the file's own name."""
    skipped: int
    """Rows and concepts without a notation."""


def read_scheme(path: Path) -> SchemeFile:
    data = read_bytes(path)
    is_rdf = is_xml(data) or _TURTLE.search(head_of(data))
    described = list(_from_skos(data) if is_rdf else _from_table(data))
    if len(described) > MAX_ENTRIES:
        raise Refusal(_("A scheme can have at most %(limit)d classes.") % {"limit": MAX_ENTRIES})
    unmarked = [text for _uri, literals in described for language, text in literals["caption"] if not language]
    language = detect("\n".join(unmarked), "sl")
    entries = {entry.notation: entry for uri, literals in described if (entry := _entry(uri, literals, language))}
    if not any(digits_of(notation) and entry.captions for notation, entry in entries.items()):
        raise Refusal(_("The file has no UDC classes: each needs a notation and a caption."))
    about = [literals for _uri, literals in described if not literals["notation"]]
    versions = [
        re.sub(r"T[0-9:.]{8}.*", "", text)
        for role in ("version", "modified")
        for literals in about
        for _language, text in literals[role]
    ]
    name = re.sub(r"(\.[a-z]+)+$", "", path.name, flags=re.IGNORECASE)
    concepts = sum(bool(literals["notation"]) for _uri, literals in described)
    return SchemeFile(list(entries.values()), " ".join([name, *versions[:1]]), concepts - len(entries))


def _from_skos(data: bytes) -> Iterator[tuple[str, Literals]]:
    syntax = pyoxigraph.RdfFormat.RDF_XML if is_xml(data) else pyoxigraph.RdfFormat.TURTLE
    subjects: dict[object, Literals] = defaultdict(lambda: defaultdict(list))
    try:
        if is_xml(data):
            # Oxigraph reads only UTF-8, and sets no limit to the expansion of entities.
            parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True)
            data = etree.tostring(etree.fromstring(data.lstrip(), parser), encoding="utf-8")
        else:
            data = decode(data).encode()
        for quad in pyoxigraph.parse(data, syntax, base_iri="file:///", lenient=True):
            if (role := ROLES.get(quad.predicate.value)) and isinstance(value := quad.object, pyoxigraph.Literal):
                subjects[quad.subject][role].append(((value.language or "").partition("-")[0].lower(), value.value))
    except SyntaxError as error:
        raise Refusal(
            _("The file is not valid %(syntax)s: %(cause)s") % {"syntax": syntax.name, "cause": error.msg}
        ) from error
    for subject, literals in subjects.items():
        yield subject.value if isinstance(subject, pyoxigraph.NamedNode) else "", literals


def _from_table(data: bytes) -> Iterator[tuple[str, Literals]]:
    for row in read_table(data, COLUMNS, required=["notation"], header=False):
        literals: Literals = defaultdict(list, notation=[("", row["notation"])], note=[("", row["note"])])
        captions = [("", row["caption"]), *((language, row[language]) for language in LANGUAGE_HEADINGS)]
        literals["caption"] = [caption for caption in captions if caption[1]]
        yield row["uri"], literals


def _entry(uri: str, literals: Literals, unmarked: str) -> SchemeEntry | None:
    notation = next(filter(None, (_normalised(text) for _language, text in literals["notation"])), "")
    if not notation:
        return None
    notes = defaultdict(list)
    for language, text in literals["note"]:
        if text:
            notes[language or unmarked].append(_tidy(text))
    captions = {language or unmarked: _tidy(text) for language, text in literals["caption"]}
    uri = uri if uri.startswith(("http://", "https://", "urn:")) else ""
    return SchemeEntry(notation, captions, dict(notes), uri=uri)


def _normalised(notation: str) -> str:
    try:
        return parse(notation).text
    except InvalidNotation:
        # A scheme also lists signs and patterns, such as `(0...)`, that no record could carry.
        notation = _tidy(notation)
        return notation if len(notation) <= MAX_LENGTH and not re.search(r"[^\W\d]{2}", notation) else ""


def _tidy(text: str) -> str:
    return " ".join(clean(text[:MAX_CAPTION]).split())
