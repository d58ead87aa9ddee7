"""Tantivy's schema, and the translation of clauses into its queries."""

from functools import lru_cache

from tantivy import FieldType, Occur, Query, Schema, SchemaBuilder

from search.engines import clauses
from search.engines.interface import FACETS, KEYWORDS, NUMBERS, STREAMS


def _schema() -> Schema:
    builder = SchemaBuilder()
    for name in STREAMS:
        builder.add_text_field(name, tokenizer_name="whitespace")
    for name in (*KEYWORDS, *FACETS):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic", fast=name in FACETS)
    for name in (*NUMBERS, "profile", "site_number"):
        builder.add_integer_field(name, fast=True)
    builder.add_bytes_field("stored", stored=True)
    return builder.build()


SCHEMA = _schema()


def query_of(clause: clauses.Clause) -> Query:
    match clause:
        case clauses.Term(field, value, weight):
            return Query.boost_query(Query.term_query(SCHEMA, field, value, "freq"), weight)
        case clauses.ConstantScore(inner, score):
            return Query.const_score_query(query_of(inner), score)
        case clauses.AnyOf(parts):
            return _any([query_of(part) for part in parts])
        case clauses.AllOf(parts, without, boosts):
            must = [query_of(part) for part in parts] or [Query.const_score_query(Query.all_query(), 0)]
            return Query.boolean_query(
                [(Occur.Must, query) for query in must]
                + [(Occur.MustNot, query_of(part)) for part in without]
                + [(Occur.Should, query_of(part)) for part in boosts]
            )
    return Query.const_score_query(_filter(clause), 0)


def _filter(clause: clauses.Terms | clauses.Prefixes | clauses.Range | clauses.Near | clauses.Phrase) -> Query:
    match clause:
        case clauses.Terms(field, values) if len(values) <= 4:
            return _any([Query.term_query(SCHEMA, field, value, "basic") for value in values])
        case clauses.Terms(field, values):
            return Query.term_set_query(SCHEMA, field, list(values))
        case clauses.Prefixes(field, prefixes):
            return _any([_prefix_query(field, pattern) for pattern in clauses.patterns_of(prefixes)])
        case clauses.Range(field, first, last):
            return Query.range_query(SCHEMA, field, FieldType.Integer, first, last)
        case clauses.Near(field, left, right, gap):
            return _any([_phrase(field, (left, right), gap), _phrase(field, (right, left), gap)])
        case clauses.Phrase(field, places):
            return _phrase(field, places, 0)


@lru_cache(maxsize=256)
def _prefix_query(field: str, pattern: str) -> Query:
    """Compile a prefix query. Cached, because access rules add these to every search and each takes milliseconds."""
    return Query.regex_query(SCHEMA, field, f"{pattern}.*")


def _phrase(field: str, places: tuple[tuple[str, ...], ...], slop: int) -> Query:
    if all(len(terms) == 1 for terms in places):
        return Query.phrase_query(SCHEMA, field, [terms[0] for terms in places], slop)
    return Query.regex_phrase_query(SCHEMA, field, [next(clauses.patterns_of(terms)) for terms in places], slop)


def _any(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(Occur.Should, query) for query in queries])
