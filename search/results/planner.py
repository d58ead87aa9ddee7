"""Query plans: a parsed query with its words looked up, joined to one viewer's access rules."""

from dataclasses import dataclass, replace

from ingest.access import Policy
from search.engines import current_engine
from search.engines.clauses import AllOf, Clause, ConstantScore, all_of, any_of, has_score
from search.engines.interface import ZONES, IndexReader
from search.indexing.live_index import live_index
from search.query.parser import MAX_TERMS, parse, too_many_terms
from search.query.periods import ALWAYS, Period
from search.query.tree import FieldFilter, Node, Not, Or, Query, TextQuery, leaves
from search.results.access_filter import AccessFilter
from search.results.field_filters import filter_clause
from search.results.query_expansion import QueryExpander
from search.results.text_clauses import (
    RECORD,
    QueryWord,
    exact_first,
    text_clause,
    typed_words,
    without_text,
    words_of,
    zones_of,
)

ByLeaf = dict[TextQuery | FieldFilter, Clause]


@dataclass(frozen=True, slots=True)
class QueryPlan:
    query: Query
    reader: IndexReader
    expander: QueryExpander
    access_filter: AccessFilter
    words: list[QueryWord]
    """The words that are not negated, which snippets highlight."""
    in_text: Clause
    in_record: Clause | None
    """The query on the record alone, for pages that are listed but not readable. None if those are not searched."""
    outside: bool = False

    @property
    def period(self) -> Period:
        return self.query.period

    @property
    def is_scored(self) -> bool:
        """Tell whether one match can be more relevant than another, as it cannot when there are only filters."""
        return has_score(self.in_text)

    @property
    def cuts_entries(self) -> bool:
        """Tell whether an entry may match by some of its captures and not by others."""
        access = self.access_filter
        return self.period != ALWAYS or access.open_until != ALWAYS.last or bool(access.named_entries)

    def clause(self, within: Period = ALWAYS) -> Clause:
        period = self.period & within
        readable = self.access_filter.clause(period, readable=True, outside=self.outside)
        found = all_of([self.in_text, readable])
        if self.in_record is None:
            return found
        listed = self.access_filter.clause(period, readable=False, outside=self.outside)
        return any_of([found, all_of([self.in_record, listed], without=[readable])])

    def requiring(self, clause: Clause, *, outside: bool) -> "QueryPlan":
        """Narrow the plan to the readable matches that also match `clause`, scored by that clause alone."""
        return replace(self, in_text=all_of([ConstantScore(self.in_text, 0), clause]), in_record=None, outside=outside)


def plan_for(typed: str, policy: Policy, *, readable: bool = False) -> QueryPlan | None:
    """Plan a query, or return None while nothing is indexed. `readable` leaves out pages whose text is restricted."""
    query = parse(typed)
    found = list(leaves(query.root))
    filters: ByLeaf = {leaf: filter_clause(leaf, policy) for leaf, _negated in found if isinstance(leaf, FieldFilter)}
    texts = [leaf for leaf, _negated in found if isinstance(leaf, TextQuery)]
    all_words = [word for text in texts for word in typed_words(text)]
    if len(all_words) + len(filters) > MAX_TERMS and not query.address:
        raise too_many_terms()
    engine = current_engine()
    index = live_index(engine)
    if index is None:
        return None
    expander = QueryExpander(index)
    expander.look_up(all_words)
    words = {text: words_of(text, expander) for text in texts}
    sought = [leaf for leaf, negated in found if isinstance(leaf, TextQuery) and not negated]
    wanted = [word for text in sought for word in words[text]]

    def compiled(zones: tuple[str, ...]) -> Clause:
        by_leaf: ByLeaf = {text: text_clause(text, words[text], zones) for text in texts}
        clause = _clause(query.root, by_leaf | filters)
        if len(wanted) == 1 and wanted[0].lemmas:
            return AllOf((clause,), boosts=(exact_first(wanted[0], zones_of(sought[0], zones)),))
        return clause

    reader = engine.reader(index.name)
    in_text = compiled(ZONES)
    withholds_text = any(restriction.decision.listed for restriction in policy.restrictions(readable=True))
    in_record = without_text(compiled(RECORD)) if withholds_text and not readable else None
    access_filter = AccessFilter(reader, policy, any_of([in_text, in_record] if in_record else [in_text]))
    return QueryPlan(query, reader, expander, access_filter, wanted, in_text, in_record)


def _clause(node: Node, by_leaf: ByLeaf) -> Clause:
    if isinstance(node, TextQuery | FieldFilter):
        return by_leaf[node]
    if isinstance(node, Not):
        return all_of([], without=[_clause(node.part, by_leaf)])
    if isinstance(node, Or):
        return any_of(_clause(part, by_leaf) for part in node.parts)
    return all_of(
        [_clause(part, by_leaf) for part in node.parts if not isinstance(part, Not)],
        without=[_clause(part.part, by_leaf) for part in node.parts if isinstance(part, Not)],
    )
