"""Tantivy's schema, and the translation of clauses into its queries."""

from collections.abc import Collection

from tantivy import FieldType, Occur, Query, Schema, SchemaBuilder

from search.engines import clauses
from search.engines.interface import FACETS, KEYWORDS, NUMBERS, STREAMS

COSTLY_FROM = 20
"""A filter with this many values is kept once compiled. Access rules add the same ones to every search."""
MAX_KEPT = 256


def new_schema() -> Schema:
    builder = SchemaBuilder()
    for name in STREAMS:
        builder.add_text_field(name, tokenizer_name="whitespace")
    for name in (*KEYWORDS, *FACETS):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic", fast=name in FACETS)
    for name in (*NUMBERS, "profile", "site_number"):
        builder.add_integer_field(name, fast=True)
    builder.add_integer_field("document_number", indexed=True, fast=True)
    builder.add_bytes_field("stored", stored=True)
    return builder.build()


class QueryCompiler:
    """Compiles clauses for one index. A field that an index of an older format lacks matches nothing."""

    def __init__(self, schema: Schema, fields: Collection[str]) -> None:
        self.schema, self.fields = schema, fields
        self._kept: dict[clauses.Clause, Query] = {}

    def query_of(self, clause: clauses.Clause) -> Query:
        match clause:
            case clauses.ConstantScore(inner, score):
                return Query.const_score_query(self.query_of(inner), score)
            case clauses.Cached(inner):
                return self.query_of(inner)
            case clauses.AnyOf(parts):
                return _any([self.query_of(part) for part in parts])
            case clauses.AtLeast(count, parts):
                return Query.boolean_query([(Occur.Should, self.query_of(part)) for part in parts], count)
            case clauses.AllOf(parts, without, boosts):
                must = [self.query_of(part) for part in parts] or [Query.const_score_query(Query.all_query(), 0)]
                return Query.boolean_query(
                    [(Occur.Must, query) for query in must]
                    + [(Occur.MustNot, self.query_of(part)) for part in without]
                    + [(Occur.Should, self.query_of(part)) for part in boosts]
                )
        if clause.field not in self.fields:
            return Query.empty_query()
        if isinstance(clause, clauses.Term):
            return Query.boost_query(Query.term_query(self.schema, clause.field, clause.value, "freq"), clause.weight)
        if not (query := self._kept.get(clause)):
            query = Query.const_score_query(self._filter(clause), 0)
            if _is_costly(clause):
                if len(self._kept) >= MAX_KEPT:
                    self._kept.clear()
                self._kept[clause] = query
        return query

    def _filter(self, clause: clauses.Filter) -> Query:
        match clause:
            case clauses.Terms(field, values) if len(values) <= 4:
                return _any([Query.term_query(self.schema, field, value, "basic") for value in values])
            case clauses.Terms(field, values):
                return Query.term_set_query(self.schema, field, list(values))
            case clauses.Prefixes(field, prefixes):
                patterns = clauses.patterns_of(prefixes)
                return _any([Query.regex_query(self.schema, field, f"{pattern}.*") for pattern in patterns])
            case clauses.Range(field, first, last):
                return Query.range_query(self.schema, field, FieldType.Integer, first, last)
            case clauses.Near(field, left, right, gap):
                return _any([self._phrase(field, (left, right), gap), self._phrase(field, (right, left), gap)])
            case clauses.Phrase(field, places):
                return self._phrase(field, places, 0)

    def _phrase(self, field: str, places: tuple[tuple[str, ...], ...], slop: int) -> Query:
        if all(len(terms) == 1 for terms in places):
            return Query.phrase_query(self.schema, field, [terms[0] for terms in places], slop)
        patterns: list[str | tuple[int, str]] = [next(clauses.patterns_of(terms)) for terms in places]
        return Query.regex_phrase_query(self.schema, field, patterns, slop)


def _is_costly(clause: clauses.Filter) -> bool:
    if isinstance(clause, clauses.Terms):
        return len(clause.values) >= COSTLY_FROM and clause.field not in ("entry", "document", "resource")
    return isinstance(clause, clauses.Prefixes)


def _any(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(Occur.Should, query) for query in queries])
