"""The namespaces that graphs use, and which properties are Dublin Core's."""

import re
from urllib.parse import urljoin

from ingest.metadata.statements import Element

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XSD = "http://www.w3.org/2001/XMLSchema#"
DC = "http://purl.org/dc/elements/1.1/"
DCTERMS = "http://purl.org/dc/terms/"
SCHEMA = "http://schema.org/"
MICROFORMATS = "http://microformats.org/profile/"
HRAMBA = "urn:hramba:"

PREFIXES = {
    "rdf": RDF,
    "rdfs": RDFS,
    "xsd": XSD,
    "dc": DC,
    "dcterms": DCTERMS,
    "schema": SCHEMA,
    "og": "http://ogp.me/ns#",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "mf": MICROFORMATS,
    "hramba": HRAMBA,
}

_REFINEMENTS = {
    Element.TITLE: "alternative",
    Element.DESCRIPTION: "abstract tableOfContents",
    Element.DATE: "available created dateAccepted dateCopyrighted dateSubmitted issued modified valid",
    Element.FORMAT: "extent medium",
    Element.IDENTIFIER: "bibliographicCitation",
    Element.RELATION: "conformsTo hasFormat hasPart hasVersion isFormatOf isPartOf isReferencedBy isReplacedBy "
    "isRequiredBy isVersionOf references replaces requires",
    Element.COVERAGE: "spatial temporal",
    Element.RIGHTS: "accessRights license",
}
ELEMENTS = {f"{namespace}{element.value}": element for namespace in (DC, DCTERMS) for element in Element} | {
    f"{DCTERMS}{term}": element for element, terms in _REFINEMENTS.items() for term in terms.split()
}
"""The element of a record that each Dublin Core property fills."""


def local_name(uri: str) -> str:
    return re.split(r"[/#:]", uri.rstrip("/#"))[-1]


def normal_uri(uri: str) -> str:
    """Normalise a schema.org URI. Pages write it with either scheme, and a query should find both."""
    return re.sub(r"^https?://(www\.)?schema\.org(/|$)", SCHEMA, uri)


def as_iri(reference: str, base: str = "") -> str | None:
    """Return a reference as an absolute, escaped IRI, or None if it cannot be one."""
    from pyoxigraph import NamedNode

    try:
        absolute = urljoin(base, reference.strip())
        # urljoin drops the empty fragment that a namespace ends with.
        address, mark, fragment = (absolute + "#" * (reference.endswith("#") and "#" not in absolute)).partition("#")
        authority = re.match(r"([^/?]*//[^/?]*)?", address)
        start = authority.end() if authority else 0
        return NamedNode(f"{address[:start]}{_escaped(address[start:])}{mark}{_escaped(fragment)}").value
    except ValueError:
        return None


def _escaped(part: str) -> str:
    unfit = r'[\x00-\x20\x7f-\x9f"<>\\^`{|}\[\]#\ud800-\uf8ff\ufff0-\uffff]|%(?![0-9a-fA-F]{2})'
    return re.sub(unfit, lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode(errors="replace")), part)
