"""Query plans: a parsed query with its words looked up, joined to one viewer's access rules."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from functools import partial

from ingest.access import Policy
from search.engines import current_engine
from search.engines.clauses import NOTHING, AllOf, Clause, ConstantScore, all_of, any_of, any_term, has_score
from search.engines.interface import ZONES, IndexReader
from search.engines.stored_fields import OUTSIDE_OWNER, PUBLIC_OWNER, StoredFields
from search.indexing.live_index import live_index
from search.query.parser import MAX_LENGTH, MAX_TERMS, parse, too_many_terms
from search.query.periods import ALWAYS, Period
from search.query.tree import And, FieldFilter, MatchMode, Node, Not, Or, Query, TextQuery, leaves
from search.results import best_match
from search.results.access_filter import AccessFilter
from search.results.field_filters import filter_clause
from search.results.home_pages import HOME_PAGE
from search.results.nearest_pages import Meaning, meaning_of, near_entries
from search.results.query_expansion import QueryExpander
from search.results.text_clauses import (
    RECORD,
    QueryWord,
    exact_first,
    text_clause,
    typed_words,
    with_synonyms,
    without_text,
    words_of,
    zones_of,
)
from search.results.word_counts import WordCounts

MAX_WITH_SIGNS = 4
"""In a longer query, a word counts the same with and without its signs."""

ByLeaf = dict[TextQuery | FieldFilter, Clause]


class Holdings(Flag):
    """What a search looks through."""

    PAGES = auto()
    ITEMS = auto()
    """The items of outside collections."""


@dataclass(frozen=True, slots=True)
class QueryPlan:
    query: Query
    reader: IndexReader
    expander: QueryExpander
    access_filter: AccessFilter
    sought: dict[TextQuery, list[QueryWord]]
    """The words and phrases that count towards a page's rank, in the query's order."""
    typed: list[QueryWord]
    """All words that are not negated, function words too."""
    word_counts: WordCounts
    in_text: Clause
    in_record: Clause | None
    """The query on the record alone, for pages that are listed but not readable. None if those are not searched."""
    mode: MatchMode = MatchMode.ALL
    holdings: Holdings = Holdings.PAGES
    optional: list[TextQuery] = field(default_factory=list)
    """Those of `sought` that a hit may lack."""
    with_all_words: tuple[Clause, Clause | None] | None = None
    """`in_text` and `in_record` as `MatchMode.ALL` has them, if that reading is another one and takes the query."""
    meaning: Meaning | None = None
    by_words: Clause = NOTHING
    """`in_text` without the entries that their meaning adds."""

    @property
    def words(self) -> list[QueryWord]:
        """Return the words that rank a page, and that its snippet highlights."""
        return [word for words in self.sought.values() for word in words]

    @property
    def period(self) -> Period:
        return self.query.period

    @property
    def is_scored(self) -> bool:
        """Tell whether one match can be more relevant than another, as it cannot when there are only filters."""
        return has_score(self.in_text)

    @property
    def cuts_entries(self) -> bool:
        """Tell whether an entry other than the filter's `partly_visible` may match by only some of its captures."""
        return self.period != ALWAYS or self.access_filter.open_until != ALWAYS.last

    def clause(self, within: Period = ALWAYS) -> Clause:
        return self.matching(self.in_text, self.in_record, self.period & within)

    @property
    def strict(self) -> Clause | None:
        """Return the clause of `with_all_words`."""
        return self.matching(*self.with_all_words, self.period) if self.with_all_words else None

    def having(self, texts: Iterable[TextQuery], entries: Iterable[StoredFields]) -> list[Clause]:
        """For each of these sought words, match those of the found entries in which the viewer can find it."""
        closed = (stored for stored in entries if not self.access_filter.visible_captures(stored, self.period)[1])
        withheld = any_term("entry", (stored.entry for stored in closed))
        return [
            _by_access(text_clause(text, words, ZONES), without_text(text_clause(text, words, RECORD)), withheld)
            for text in texts
            for words in [self.sought[text]]
        ]

    def narrowed(self, clause: Clause) -> "QueryPlan":
        """Keep the matches that also match a clause without a score."""
        in_record = self.in_record and all_of([self.in_record, clause])
        return replace(self, in_text=all_of([self.in_text, clause]), in_record=in_record)

    def requiring(self, clause: Clause, *, outside: bool) -> "QueryPlan":
        """Narrow the plan to the readable matches that also match `clause`, scored by that clause alone."""
        in_text, holdings = all_of([ConstantScore(self.in_text, 0), clause]), Holdings.PAGES
        return replace(self, in_text=in_text, in_record=None, holdings=Holdings.ITEMS if outside else holdings)

    def matching(self, in_text: Clause, in_record: Clause | None, period: Period) -> Clause:
        """Match the readable entries by their text, and those that are only listed by their record."""
        listed = self.access_filter.clause(period, readable=False, owners=_owners(self.access_filter, self.holdings))
        return all_of([_by_access(in_text, in_record, self.access_filter.withheld(period)), listed])


def plan_for(
    typed: str,
    policy: Policy,
    *,
    readable: bool = False,
    mode: MatchMode = MatchMode.ALL,
    holdings: Holdings = Holdings.PAGES,
) -> QueryPlan | None:
    """Plan a query, or return None while nothing is indexed. `readable` leaves out pages whose text is restricted."""
    query = parse(typed, mode)
    found = list(leaves(query.root))
    filters: ByLeaf = {leaf: filter_clause(leaf, policy) for leaf, _negated in found if isinstance(leaf, FieldFilter)}
    texts = [leaf for leaf, _negated in found if isinstance(leaf, TextQuery)]
    loose = dict.fromkeys(query.loose if mode is MatchMode.BEST else ())
    binding = [text for text in texts if text not in loose]
    if sum(len(typed_words(text)) for text in binding) + len(filters) > MAX_TERMS and not query.address:
        raise too_many_terms()
    engine = current_engine()
    index = live_index(engine)
    if index is None:
        return None
    expander, reader = QueryExpander(index), engine.reader(index.name)
    expander.look_up(word for text in texts for word in typed_words(text))
    words = {text: words_of(text, expander) for text in texts}
    words |= with_synonyms({text: words[text] for text in query.loose}, expander)
    if len(texts) > MAX_WITH_SIGNS:
        words = {text: [replace(word, literal="") for word in own] for text, own in words.items()}
    wanted = {leaf: words[leaf] for leaf, negated in found if isinstance(leaf, TextQuery) and not negated}
    required = {text: own for text, own in wanted.items() if text not in loose}
    root = And(tuple(part for part in query.parts if part not in loose))
    withholds_text = not readable and len(policy.restrictions(readable=True)) > len(policy.restrictions())

    def bound(zones: tuple[str, ...]) -> Clause:
        by_leaf: ByLeaf = {text: text_clause(text, words[text], zones) for text in binding}
        return _clause(root, by_leaf | filters)

    holdings = holdings if query.period == ALWAYS else holdings & Holdings.PAGES  # An item is never captured.
    content = best_match.content_words(list(wanted), expander.languages) if loose else []
    adjectives = best_match.adjectives_among({text: own for text, own in wanted.items() if text in loose}, content)
    wanted |= adjectives
    plain = {text: own for text, own in wanted.items() if text in loose and (text in content or text in adjectives)}

    vector = meaning_of(list(wanted)) if plain and not query.address else None

    def widest(zones: tuple[str, ...]) -> Clause:
        """Match all that the query may match, before its words are counted."""
        if required or vector or not 0 < len(plain) <= best_match.FEW_WORDS:
            return bound(zones)
        return all_of([bound(zones), any_of([HOME_PAGE, *(text_clause(*word, zones) for word in plain.items())])])

    in_record = [without_text(widest(RECORD))] if withholds_text else []
    access_filter = AccessFilter(reader, policy, any_of([widest(ZONES), *in_record]))
    counted = (word for own in (required | plain).values() for word in own)
    open_during = partial(access_filter.clause, readable=True, owners=_owners(access_filter, holdings))
    counts = WordCounts(reader, open_during(ALWAYS), counted)
    allowed = all_of([bound(ZONES), open_during(query.period)]) if vector else NOTHING
    meaning = near_entries(reader, vector, len(content), allowed) if vector else None
    keywords = best_match.keywords_of(plain, counts)

    def compiled(zones: tuple[str, ...]) -> Clause:
        if loose:
            return best_match.best_clause(bound(zones), keywords, counts, zones, needed=not required)
        match list(required.items()):
            case [(text, [word])] if word.lemmas:
                return AllOf((bound(zones),), boosts=(exact_first(word, zones_of(text, zones)),))
        return bound(zones)

    def strict(zones: tuple[str, ...]) -> Clause:
        return all_of([bound(zones), *(text_clause(text, words[text], zones) for text in loose)])

    has_two_readings = loose and sum(map(len, words.values())) + len(filters) <= MAX_TERMS and len(typed) <= MAX_LENGTH
    by_words = compiled(ZONES)
    return QueryPlan(
        query,
        reader,
        expander,
        access_filter,
        sought={text: own for text, own in wanted.items() if text in required or text in keywords},
        typed=[word for own in wanted.values() for word in own],
        word_counts=counts,
        in_text=any_of([by_words, any_term("entry", meaning.entries if meaning else ())]),
        in_record=without_text(compiled(RECORD)) if withholds_text else None,
        mode=mode,
        holdings=holdings,
        optional=list(keywords),
        with_all_words=(strict(ZONES), without_text(strict(RECORD)) if withholds_text else None)
        if has_two_readings
        else None,
        meaning=meaning,
        by_words=by_words,
    )


def _by_access(in_text: Clause, in_record: Clause | None, withheld: Clause) -> Clause:
    found = all_of([in_text], without=[withheld])
    return found if in_record is None or withheld == NOTHING else any_of([found, all_of([in_record, withheld])])


def _owners(access_filter: AccessFilter, holdings: Holdings) -> list[str]:
    user_id = access_filter.policy.viewer.user_id
    of_pages = [PUBLIC_OWNER, *([str(user_id)] if user_id else [])] if Holdings.PAGES in holdings else []
    return [*of_pages, *([OUTSIDE_OWNER] if Holdings.ITEMS in holdings else [])]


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
