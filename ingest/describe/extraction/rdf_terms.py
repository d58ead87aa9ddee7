"""RDF terms built from untrusted text, cleaned so that every RDF format can serialise them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from ingest.characters import storable
from ingest.describe.extraction.vocabularies import HRAMBA, RDF, as_iri, normal_uri
from ingest.warc.urls import ascii_url, resource_id

Thing = NamedNode | BlankNode
Term = NamedNode | BlankNode | Literal

TYPE = NamedNode(f"{RDF}type")
MAX_LITERAL = 20_000
MAX_CACHED = 300


def named(reference: str, base: str = "") -> NamedNode | None:
    # Every page repeats the same few properties and types.
    return _cached_node(reference) if not base and len(reference) <= MAX_CACHED else _node(reference, base)


def _node(reference: str, base: str = "") -> NamedNode | None:
    iri = as_iri(reference, base)
    return NamedNode(normal_uri(iri)) if iri else None


_cached_node = lru_cache(maxsize=4096)(_node)


@lru_cache(maxsize=8)
def page_node(url: str) -> NamedNode:
    return NamedNode(as_iri(ascii_url(url)) or f"{HRAMBA}page:{resource_id(url)}")


def literal(text: str, language: str | None = None, datatype: str | None = None) -> Literal:
    text = storable(text[:MAX_LITERAL])
    try:
        if language:
            return Literal(text, language=language.replace("_", "-"))
        return Literal(text, datatype=named(datatype) if datatype and datatype != f"{RDF}langString" else None)
    except ValueError:
        return Literal(text)


def text_or_address(text: str) -> Term:
    """Return an IRI if the whole text is a web address, else a literal. Some syntaxes do not tell the two apart."""
    return (re.fullmatch(r"https?://\S+", text) and named(text)) or literal(text)


def from_rdflib(triples: Iterable[tuple[Any, Any, Any]]) -> Iterator[Triple]:
    """Convert rdflib's triples to Oxigraph's, and drop those with an IRI that escaping cannot repair."""
    import rdflib

    blanks: dict[Any, BlankNode] = {}

    def thing(term: Any) -> Thing | None:
        return blanks.setdefault(term, BlankNode()) if isinstance(term, rdflib.BNode) else named(str(term))

    for subject, predicate, value in triples:
        is_text = isinstance(value, rdflib.Literal)
        end = literal(str(value), value.language, value.datatype and str(value.datatype)) if is_text else thing(value)
        if (start := thing(subject)) and (link := named(str(predicate))) and end is not None:
            yield Triple(start, link, end)
