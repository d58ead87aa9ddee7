"""A query made ready for one viewer: its words looked up, and the access rules joined to it."""

from dataclasses import dataclass, replace

from ingest.archive.access import Policy
from search.engines import current_engine
from search.engines.clauses import AllOf, Clause, Scored, all_of, any_of
from search.engines.interface import ZONES, Reader
from search.filters import filter_clause
from search.indexes import live_index
from search.query.parsing import MAX_TERMS, parse, too_many_terms
from search.query.periods import ALWAYS, Period
from search.query.tree import Either, Filter, Node, Not, Query, Text, leaves
from search.sight import Sight
from search.vocabulary import Vocabulary
from search.wording import RECORD, Word, exact_first, text_clause, typed_words, words_of, zones_of

ByLeaf = dict[Text | Filter, Clause]


@dataclass(frozen=True, slots=True)
class Plan:
    query: Query
    reader: Reader
    vocabulary: Vocabulary
    sight: Sight
    words: list[Word]
    """Those that are looked for, and so are marked in snippets."""
    in_text: Clause
    in_record: Clause | None
    """What finds the pages that are listed but cannot be read. None when they are not wanted, or there are none."""
    outside: bool = False

    @property
    def period(self) -> Period:
        return self.query.period

    @property
    def cuts_entries(self) -> bool:
        """An entry may match by some of its captures and not by others."""
        return self.period != ALWAYS or self.sight.open_until != ALWAYS.last or bool(self.sight.named_cards)

    def clause(self, within: Period = ALWAYS) -> Clause:
        period = self.period & within
        readable = self.sight.clause(period, readable=True, outside=self.outside)
        found = all_of([self.in_text, readable])
        if self.in_record is None:
            return found
        listed = self.sight.clause(period, readable=False, outside=self.outside)
        return any_of([found, all_of([self.in_record, listed], without=[readable])])

    def requiring(self, clause: Clause, *, outside: bool) -> "Plan":
        """The readable matches that also match `clause`, and score by it alone."""
        return replace(self, in_text=all_of([Scored(self.in_text, 0), clause]), in_record=None, outside=outside)


def plan_for(typed: str, policy: Policy, *, readable: bool = False) -> Plan | None:
    """None while nothing is indexed. With `readable`, pages whose text is closed are left out."""
    query = parse(typed)
    found = list(leaves(query.root))
    filters: ByLeaf = {leaf: filter_clause(leaf, policy) for leaf, _negated in found if isinstance(leaf, Filter)}
    texts = [leaf for leaf, _negated in found if isinstance(leaf, Text)]
    all_words = [word for text in texts for word in typed_words(text)]
    if len(all_words) + len(filters) > MAX_TERMS and not query.address:
        raise too_many_terms()
    engine = current_engine()
    index = live_index(engine)
    if index is None:
        return None
    vocabulary = Vocabulary(index)
    vocabulary.look_up(all_words)
    words = {text: words_of(text, vocabulary) for text in texts}
    sought = [leaf for leaf, negated in found if isinstance(leaf, Text) and not negated]
    wanted = [word for text in sought for word in words[text]]

    def compiled(zones: tuple[str, ...]) -> Clause:
        by_leaf: ByLeaf = {text: text_clause(text, words[text], zones) for text in texts}
        clause = _clause(query.root, by_leaf | filters)
        if len(wanted) == 1 and wanted[0].lemmas:
            return AllOf((clause,), better=(exact_first(wanted[0], zones_of(sought[0], zones)),))
        return clause

    reader = engine.reader(index.name)
    in_text = compiled(ZONES)
    withholds_text = any(closure.decision.listed for closure in policy.closures(readable=True))
    in_record = compiled(RECORD) if withholds_text and not readable else None
    sight = Sight(reader, policy, any_of([in_text, in_record] if in_record else [in_text]))
    return Plan(query, reader, vocabulary, sight, wanted, in_text, in_record)


def _clause(node: Node, by_leaf: ByLeaf) -> Clause:
    if isinstance(node, Text | Filter):
        return by_leaf[node]
    if isinstance(node, Not):
        return all_of([], without=[_clause(node.part, by_leaf)])
    if isinstance(node, Either):
        return any_of(_clause(part, by_leaf) for part in node.parts)
    return all_of(
        [_clause(part, by_leaf) for part in node.parts if not isinstance(part, Not)],
        without=[_clause(part.part, by_leaf) for part in node.parts if isinstance(part, Not)],
    )
