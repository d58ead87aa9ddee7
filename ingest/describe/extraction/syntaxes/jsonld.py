"""JSON-LD as triples. No context is ever fetched: schema.org's is known, and any other remote one is left out."""

import json
from collections.abc import Iterator
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, parse

from ingest.characters import storable
from ingest.describe.extraction.rdf_terms import Term, literal, named, page_node, text_or_address
from ingest.describe.extraction.vocabularies import SCHEMA, XSD, normal_uri
from ingest.metadata.markup import MAX_DEPTH, Tree, json_ld_blocks

ADDRESSES = ("url", "image", "logo", "sameAs", "contentUrl", "embedUrl", "thumbnailUrl", "mainEntityOfPage")
SCHEMA_CONTEXT = {"@vocab": SCHEMA, "schema": SCHEMA, "id": "@id", "type": "@type"} | {
    name: {"@id": f"{SCHEMA}{name}", "@type": "@id"} for name in ADDRESSES
}


def json_ld_triples(tree: Tree, base: str) -> Iterator[Triple]:
    for block in json_ld_blocks(tree):
        members = block if isinstance(block, list) else [block]
        # Publishers who forget the context mean schema.org.
        items = [_offline({"@context": SCHEMA} | item, 0) for item in members if isinstance(item, dict)]
        options: dict[str, Any] = {"base_iri": page_node(base).value, "rename_blank_nodes": True, "lenient": True}
        quads = parse(json.dumps(items), RdfFormat.JSON_LD, **options)
        while True:
            try:
                quad = next(quads)
            except StopIteration:
                break
            except SyntaxError:  # The parser goes on after a faulty part.
                continue
            subject, predicate, value = map(_valid, quad.triple)
            if isinstance(subject, NamedNode | BlankNode) and isinstance(predicate, NamedNode) and value is not None:
                yield Triple(subject, predicate, value)


def _offline(value: Any, depth: int) -> Any:
    """Return a JSON value without remote contexts or imports, and with storable strings."""
    if depth > 2 * MAX_DEPTH:
        return None
    if isinstance(value, list):
        return [_offline(member, depth + 1) for member in value]
    if isinstance(value, dict):
        return {
            storable(key): _offline_context(inner, depth) if key == "@context" else _offline(inner, depth + 1)
            for key, inner in value.items()
            if key != "@import"
        }
    if isinstance(value, float):
        # JSON-LD would write 443.6 as the double 4.436E2.
        return {"@value": str(value), "@type": f"{XSD}decimal"} if 1e-4 <= abs(value) < 1e15 else str(value)
    return storable(value) if isinstance(value, str) else value


def _offline_context(context: Any, depth: int) -> list[Any]:
    parts = []
    for part in context if isinstance(context, list) else [context]:
        if isinstance(part, dict):
            parts.append(_offline({key: term for key, term in part.items() if key != "@version"}, depth + 1))
        elif isinstance(part, str) and normal_uri(part.strip()).startswith(SCHEMA):
            parts.append(SCHEMA_CONTEXT)
    return parts


def _valid(term: object) -> Term | None:
    if isinstance(term, Literal):
        plain = term.datatype.value == f"{XSD}string"
        return text_or_address(term.value) if plain else literal(term.value, term.language, term.datatype.value)
    if isinstance(term, NamedNode):
        return named(term.value)
    return term if isinstance(term, BlankNode) else None
