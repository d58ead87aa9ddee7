"""The request bodies that Elasticsearch and OpenSearch share. They need no plug-in and no scripting."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.conf import settings

from search.engines import clauses
from search.engines.interface import FACETS, KEYWORDS, NUMBERS, STREAMS, Embedding

Body = dict[str, Any]
MAX_CLAUSES = 1_000
"""A server refuses a query of more than 1,024 clauses, unless it is set up for more."""
BM25_SCALE = 2.2
"""Lucene leaves out BM25's factor of k1 + 1, which Tantivy has."""


def index_body() -> Body:
    # Not a keyword, which holds 32,766 bytes at most: a page that was captured 700 times needs more.
    fields: Body = {"stored": {"type": "text", "index": False, "store": True}}
    fields |= {name: {"type": "text", "analyzer": "whitespace"} for name in STREAMS}
    fields |= {name: {"type": "keyword", "doc_values": name in (*FACETS, "entry")} for name in (*KEYWORDS, *FACETS)}
    fields |= {
        name: {"type": "long", "index": name in ("time", "page", "published_on")} for name in (*NUMBERS, "placeholder")
    }
    return {
        "settings": {
            "number_of_shards": settings.HRAMBA_SEARCH_SHARDS,
            "number_of_replicas": settings.HRAMBA_SEARCH_REPLICAS,
        },
        # The text is in the database, from which every index is built.
        "mappings": {"dynamic": "strict", "_source": {"enabled": False}, "properties": fields},
    }


def vector_field(embedding: Embedding) -> str:
    """Each model has a field of its own, which is added to the mapping with its first vector."""
    return f"vector_{embedding.model}"


def vector_mapping(embedding: Embedding) -> Body:
    dimensions = len(embedding.vector)
    return {"type": "dense_vector", "element_type": "byte", "dims": dimensions, "index": True, "similarity": "cosine"}


def vector_values(embedding: Embedding) -> list[int]:
    return memoryview(embedding.vector).cast("b").tolist()


def filter_of(clause: clauses.Clause) -> Body:
    """Compile a clause for matching alone, which spares the server its scores."""
    return {"bool": {"filter": query_of(clause)}}


def query_of(clause: clauses.Clause) -> Body:
    return _query(clause, _size(clause) > MAX_CLAUSES)


def in_groups(many: Iterable[clauses.Clause]) -> Iterator[list[clauses.Clause]]:
    """Group clauses so that each group fits in one query, beside the viewer's filter."""
    group: list[clauses.Clause] = []
    size = 0
    for clause in many:
        if group and size + _size(clause) > MAX_CLAUSES // 2:
            yield group
            group, size = [], 0
        group.append(clause)
        size += _size(clause)
    if group:
        yield group


def _query(clause: clauses.Clause, joined: bool) -> Body:
    match clause:
        case clauses.Term(field, value, weight):
            return {"term": {field: {"value": value, "boost": weight * BM25_SCALE}}}
        case clauses.ConstantScore(inner, score):
            return {"constant_score": {"filter": _query(inner, joined), "boost": score}}
        case clauses.Cached(inner):
            return _query(inner, joined)
        case clauses.AnyOf(parts):
            return _any([_query(part, joined) for part in parts])
        case clauses.AtLeast(count, parts):
            return {"bool": {"should": [_query(part, joined) for part in parts], "minimum_should_match": count}}
        case clauses.AllOf(parts, without, boosts):
            return {
                "bool": {
                    "must": [_query(part, joined) for part in parts] or [{"match_all": {"boost": 0}}],
                    "must_not": [_query(part, joined) for part in without],
                    "should": [_query(part, joined) for part in boosts],
                }
            }
    return {"constant_score": {"filter": _filter(clause, joined), "boost": 0}}


def _size(clause: clauses.Clause) -> int:
    """Count the clauses as the server would, if each prefix were one."""
    match clause:
        case clauses.ConstantScore(inner) | clauses.Cached(inner):
            return _size(inner)
        case clauses.AnyOf(parts) | clauses.AtLeast(_, parts):
            return sum(map(_size, parts)) or 1
        case clauses.AllOf(parts, without, boosts):
            return sum(map(_size, (*parts, *without, *boosts))) + (not parts)
        case clauses.Prefixes(_, prefixes):
            return len(prefixes)
        case clauses.Phrase(_, places):
            return sum(map(len, places))
        case clauses.Near(_, left, right):
            return 2 * len(left + right)
    return 1


def _filter(clause: clauses.Filter, joined: bool) -> Body:
    """With `joined`, prefixes become a few patterns. The server takes ten times as long to compile those."""
    match clause:
        case clauses.Terms(field, values):
            return {"terms": {field: list(values)}}
        case clauses.Prefixes(field, (prefix,)):
            return {"prefix": {field: prefix}}
        case clauses.Prefixes(field, prefixes) if not joined:
            return _any([{"prefix": {field: prefix}} for prefix in prefixes])
        case clauses.Prefixes(field, prefixes):
            patterns = clauses.patterns_of(prefixes)
            return _any([{"regexp": {field: {"value": f"{pattern}.*", "flags": "NONE"}}} for pattern in patterns])
        case clauses.Range(field, first, last):
            return {"range": {field: {"gte": first, "lte": last}}}
        case clauses.Near(field, left, right, gap):
            return _any([_in_order(field, (left, right), gap), _in_order(field, (right, left), gap)])
        case clauses.Phrase(field, places):
            return _in_order(field, places, 0)


def _in_order(field: str, places: tuple[tuple[str, ...], ...], gap: int) -> Body:
    spans = [{"span_or": {"clauses": [{"span_term": {field: term}} for term in terms]}} for terms in places]
    return {"span_near": {"clauses": spans, "slop": gap, "in_order": True}}


def _any(queries: list[Body]) -> Body:
    return {"bool": {"should": queries}} if queries else {"match_none": {}}
