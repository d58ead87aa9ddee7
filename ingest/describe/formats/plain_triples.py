"""A record as triples of plain strings, for exports and the RDF store, which use different RDF libraries."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from ingest.describe.extraction.vocabularies import DC, DCTERMS, RDFS
from ingest.metadata.statements import UDC, Element, Source, Statement
from ingest.metadata.strings import tidy
from ingest.warc.urls import URL_PUNCTUATION

LINKING_ELEMENTS = (Element.RELATION, Element.SOURCE, Element.RIGHTS)
WEB_ADDRESS = re.compile(r"https?://[\w.-]+(?::\d+)?(?:[/?#]\S*)?", re.ASCII)
UNESCAPED = re.sub(r"[][#]", "", URL_PUNCTUATION)
NEEDS_NO_ESCAPES = re.compile(r"(?:[A-Za-z0-9:/._~-]++|%[0-9a-fA-F]{2})*")


class PlainTriple(NamedTuple):
    subject: str
    """An IRI, or empty for what the record describes."""
    predicate: str
    value: str
    is_iri: bool = False
    datatype: str = ""


def escaped_iri(url: str) -> str:
    """Make an IRI of a URL, escaping the characters that no RDF syntax allows."""
    if NEEDS_NO_ESCAPES.fullmatch(url):
        return url
    path, mark, fragment = re.sub(r"%(?![0-9a-fA-F]{2})", "%25", url).partition("#")
    return quote(path, safe=UNESCAPED, errors="replace") + mark + quote(fragment, safe=UNESCAPED, errors="replace")


def plain_triples(statements: Iterable[Statement]) -> Iterator[PlainTriple]:
    """Yield a record's triples, without suggested classes. An authority URI is added as a `dcterms` property."""
    for statement in statements:
        if statement.source is Source.CLASSIFIER or not (value := tidy(statement.value)):
            continue
        name = statement.element.value
        if statement.element in LINKING_ELEMENTS and WEB_ADDRESS.fullmatch(value):
            yield PlainTriple("", DC + name, escaped_iri(value), True)
        else:
            yield PlainTriple("", DC + name, value, False, f"{DCTERMS}UDC" if statement.scheme == UDC else "")
        if statement.uri:
            yield PlainTriple("", DCTERMS + name, escaped_iri(statement.uri), True)
            yield PlainTriple(escaped_iri(statement.uri), f"{RDFS}label", value)
