"""The export formats by name. Each writer streams records as one file, and imports its library when called."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

from django.utils.translation import gettext as _

from ingest.describe.formats.export_record import ExportRecord
from ingest.exceptions import Refusal

Entries = Iterable[ExportRecord]
XML_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'


@dataclass(frozen=True, slots=True)
class ExportFormat:
    name: str
    label: str
    media_type: str
    extension: str
    write: Callable[[Entries], Iterator[bytes]]

    @property
    def content_type(self) -> str:
        return f"{self.media_type}; charset=utf-8" if self.media_type.startswith("text/") else self.media_type


def get_format(name: str, among: Iterable[str]) -> ExportFormat:
    names = list(among)
    if (name := name.strip().lower()) not in names:
        raise Refusal(_("There is no such format. Choose one of: %(names)s.") % {"names": ", ".join(names)})
    return FORMATS[name]


def _json(entries: Entries) -> Iterator[bytes]:
    return (f"{json.dumps(entry.as_json(), ensure_ascii=False)}\n".encode() for entry in entries)


def _html(entries: Entries) -> Iterator[bytes]:
    from ingest.describe.formats.dublin_core import meta_tags

    return (meta_tags(entry).encode() for entry in entries)


def _csv(entries: Entries) -> Iterator[bytes]:
    from ingest.describe.formats.dublin_core import spreadsheet

    # Without the byte order mark, Excel reads č as two other letters.
    return (line.encode() for line in chain("\ufeff", spreadsheet(entries)))


def _oai_dc(entries: Entries) -> Iterator[bytes]:
    """Write one record as the document's root, or several in a plain wrapper, for which there is no standard."""
    from ingest.describe.formats.dublin_core import oai_dc

    records = map(oai_dc, entries)
    first = list(islice(records, 2))
    return _xml(b"", first, b"") if len(first) == 1 else _xml(b"<records>\n", chain(first, records), b"</records>\n")


def _xml(opening: bytes, elements: Iterable[Any], closing: bytes) -> Iterator[bytes]:
    from lxml import etree

    yield XML_DECLARATION + opening
    yield from (etree.tostring(element, encoding="utf-8", pretty_print=True) for element in elements)
    yield closing


def _rdf(entries: Entries, syntax: str) -> Iterator[bytes]:
    from ingest.describe.formats.rdf import graph_of, serialised

    groups: Iterable[Entries] = ([entry] for entry in entries) if syntax == "nt" else [entries]
    return (serialised(graph_of(group), syntax).encode() for group in groups)


def _marc(entries: Entries, *, uni: bool = False, xml: bool = False) -> Iterator[bytes]:
    from ingest.describe.formats import marc, marc21, unimarc

    records = map(unimarc.unimarc if uni else marc21.marc21, entries)
    if xml:
        return _xml(f'<collection xmlns="{marc.MARCXML}">\n'.encode(), map(marc.xml_of, records), b"</collection>\n")
    return (record.as_marc() for record in records)


RDF_SYNTAXES = {"rdfxml": "xml", "turtle": "turtle", "jsonld": "json-ld", "ntriples": "nt"}
FORMATS = {
    export_format.name: export_format
    for export_format in (
        ExportFormat("json", "JSON", "application/json", "json", _json),
        ExportFormat("html", "HTML <meta>", "text/plain", "txt", _html),
        ExportFormat("oai_dc", "Dublin Core XML", "application/xml", "xml", _oai_dc),
        ExportFormat("rdfxml", "RDF/XML", "application/rdf+xml", "rdf", partial(_rdf, syntax="xml")),
        ExportFormat("turtle", "Turtle", "text/turtle", "ttl", partial(_rdf, syntax="turtle")),
        ExportFormat("jsonld", "JSON-LD", "application/ld+json", "jsonld", partial(_rdf, syntax="json-ld")),
        ExportFormat("ntriples", "N-Triples", "application/n-triples", "nt", partial(_rdf, syntax="nt")),
        ExportFormat("csv", "CSV", "text/csv", "csv", _csv),
        ExportFormat("marcxml", "MARCXML", "application/marcxml+xml", "xml", partial(_marc, xml=True)),
        ExportFormat("marc21", "MARC 21 (ISO 2709)", "application/marc", "mrc", _marc),
        ExportFormat("unimarcxml", "UNIMARC XML", "application/xml", "xml", partial(_marc, uni=True, xml=True)),
        ExportFormat("unimarc", "UNIMARC (ISO 2709)", "application/marc", "mrc", partial(_marc, uni=True)),
    )
}
GENERATED = ("html", "oai_dc", "rdfxml", "turtle", "jsonld", "marcxml")
"""The formats that the generator offers."""
EXPORTED = ("csv", "marc21", "marcxml", "unimarc", "unimarcxml", "ntriples", "oai_dc", "json")
"""The formats that are written record by record, and so suit an export of any size."""
