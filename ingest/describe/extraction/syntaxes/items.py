"""The triples of Microdata, Microformats and RDFa, which are all read as items."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from urllib.parse import quote

from pyoxigraph import BlankNode, NamedNode, Triple

from ingest.describe.extraction.rdf_terms import TYPE, Term, Thing, literal, named, text_or_address
from ingest.metadata.markup import MarkupItem, MarkupValue

MAX_CACHED_NAME = 200


def item_triples(items: Iterable[MarkupItem], base: str, vocabulary: str) -> Iterator[Triple]:
    """Yield the triples of nested items. A bare name takes the vocabulary of its item's type, or else `vocabulary`."""
    things: dict[MarkupItem, Thing] = {}
    waiting: deque[tuple[MarkupItem, str]] = deque()

    def thing(item: MarkupItem, outer: str) -> Thing:
        if item not in things:
            things[item] = (item.id and named(item.id, base)) or BlankNode()
            waiting.append((item, outer))
        return things[item]

    for item in items:
        thing(item, vocabulary)
    while waiting:
        item, own = waiting.popleft()
        types = list(filter(None, (_term(name if ":" in name else own + quote(name)) for name in item.types)))
        if types:
            own = re.sub(r"[^/#]*$", "", types[0].value) or own
        yield from (Triple(things[item], TYPE, rdf_type) for rdf_type in types)
        for name, values in item.properties.items():
            if predicate := _term(name if "://" in name else own + quote(name, errors="replace")):
                for value in values:
                    end = thing(value, own) if isinstance(value, MarkupItem) else text_or_address(value)
                    yield Triple(things[item], predicate, end)


def rdfa_triples(items: Sequence[MarkupItem]) -> Iterator[Triple]:
    """Yield the triples of all RDFa's items. A name that no vocabulary or prefix made an IRI states nothing."""
    things: dict[MarkupItem, Thing | None] = {item: named(item.id) if item.id else BlankNode() for item in items}

    def term(value: str | MarkupItem) -> Term | None:
        if isinstance(value, MarkupItem):
            return things.setdefault(value, BlankNode())
        assert isinstance(value, MarkupValue)
        return named(value) if value.is_address else literal(value, value.language, value.datatype)

    for item in items:
        if subject := things[item]:
            yield from (Triple(subject, TYPE, rdf_type) for rdf_type in filter(None, map(_term, item.types)))
            for name, values in item.properties.items():
                if predicate := _term(name):
                    yield from (Triple(subject, predicate, end) for end in map(term, values) if end is not None)


def _term(name: str) -> NamedNode | None:
    """Return the IRI of a type or a property. Pages share few of them, and checking one is slow."""
    return _cached(name) if len(name) <= MAX_CACHED_NAME else named(name)


_cached = lru_cache(maxsize=4096)(named)
