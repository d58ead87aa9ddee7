"""RDFa 1.1, Open Graph included, as triples and as items."""

import logging
from collections.abc import Sequence
from typing import Any
from xml.dom import minidom

from lxml import etree
from pyoxigraph import Literal, NamedNode, Triple

from ingest.describe.extraction.rdf_terms import TYPE, from_rdflib
from ingest.describe.extraction.selectors import Node
from ingest.metadata.markup import MarkupItem

MARKED = etree.XPath(
    "//*[@property or @typeof or (@rel or @rev) and (contains(concat(@rel, @rev), ':') or ancestor-or-self::*/@vocab "
    "or contains(@rel, 'license'))]"
)
MARKUP_PREDICATES = ("http://www.w3.org/ns/rdfa#usesVocabulary", "http://www.w3.org/1999/xhtml/vocab#role")
"""Predicates that describe the markup, not the page."""


def rdfa_triples(root: Node, base: str) -> list[Triple]:
    if not (marked := set(MARKED(root))):
        return []
    import extruct.rdfa  # noqa: F401  (It teaches the parser Open Graph's prefixes, which pages seldom declare.)
    from pyRdfa import Options, pyRdfa
    from pyRdfa.host import MediaTypes
    from rdflib import Graph

    logging.getLogger("rdflib.term").setLevel(logging.CRITICAL)  # It logs a traceback for each ill-formed date.
    options = Options(embedded_rdf=False, vocab_expansion=False, vocab_cache=False)
    parser = pyRdfa(options, base=base, media_type=MediaTypes.html, rdfa_version="1.1")
    graph, remarks = Graph(bind_namespaces="none"), Graph(bind_namespaces="none")
    parser.graph_from_DOM(_marked_part(root, marked), graph=graph, pgraph=remarks)
    return [triple for triple in from_rdflib(graph) if triple.predicate.value not in MARKUP_PREDICATES]


def _marked_part(root: Node, marked: set[Node]) -> minidom.Document:
    """Copy only the marked elements and their ancestors: the parser is slow, and RDFa is mostly in the head."""
    kept = marked | {ancestor for node in marked for ancestor in node.iterancestors()}
    document = minidom.Document()

    def copy(node: Node, parent: Any, whole: bool) -> None:
        element = parent.appendChild(document.createElement(node.tag))
        for name, value in node.items():
            element.setAttribute(name, value)
        if whole and node.text:
            element.appendChild(document.createTextNode(node.text))
        for child in node:
            if isinstance(child.tag, str) and (whole or child in kept):
                copy(child, element, whole or child in marked)
            if whole and child.tail:
                element.appendChild(document.createTextNode(child.tail))

    copy(root, document, root in marked)
    return document


def rdfa_items(triples: Sequence[Triple], html: str) -> list[MarkupItem]:
    """Group triples into items. Triples have no order, so values are sorted by their first place in the HTML."""
    items: dict[object, MarkupItem] = {}
    for subject in {triple.subject for triple in triples}:
        items[subject] = MarkupItem(id=subject.value if isinstance(subject, NamedNode) else "")
    texts: dict[object, str] = {term: term.value for *_, term in triples if isinstance(term, Literal | NamedNode)}
    places = {term: html.find(text.strip()[:40]) % (len(html) + 1) for term, text in texts.items()}
    first: dict[object, int] = {}
    for subject, _predicate, value in triples:
        if isinstance(value, Literal):
            first[subject] = min(places[value], first.get(subject, len(html)))

    def place(term: object) -> tuple[int, str]:
        return first.get(term, places.get(term, len(html))), texts.get(term, "")

    for subject, predicate, value in sorted(triples, key=lambda triple: place(triple.object)):
        if predicate == TYPE:
            items[subject].types.append(texts.get(value, ""))
        else:
            items[subject].add(predicate.value, items.get(value) or texts.get(value, ""))
    nested = {triple.object for triple in triples}
    return [items[subject] for subject in sorted(items, key=lambda term: (term in nested, place(term)))]
