"""A query's words as clauses: what must match, and what ranks a page higher."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.analysis import clean, fold, split
from ingest.text.signed_words import signed_words
from search.engines import clauses
from search.engines.clauses import NOTHING, AllOf, Clause, ConstantScore, Term, all_of, any_of, any_term
from search.indexing.entries import RECORD_MARK
from search.indexing.signed_terms import signed_term
from search.query.tree import TextQuery
from search.results.query_expansion import QueryExpander
from search.results.synonyms import synonyms_in

WEIGHTS = {"title": 3.0, "creator": 1.0, "subject": 1.0, "about": 0.5, "main": 1.0, "rest": 0.1}
RECORD = ("title", "creator", "subject", "about")
LEADING = ("title", "main")
"""The zones in which the exact form counts for more."""
EXACT_WEIGHT = 0.5
EXACT_FIRST = 100.0
"""More than BM25 gives one word."""
AS_WRITTEN = 2 * EXACT_FIRST
"""For a page that has `F#` or `86/2009` with the same signs."""
MAX_SYNONYMS = 20
MIN_PREFIX = 2
MAX_NEAR_WORDS = 6
IDEOGRAPHS_FROM = "\u2e80"


@dataclass(frozen=True, slots=True)
class QueryWord:
    """The alternative terms for one word of a query."""

    lemmas: tuple[str, ...] = ()
    """Empty when only the exact form will do."""
    forms: tuple[str, ...] = ()
    prefix: str = ""
    aliases: tuple[tuple[tuple[str, ...], ...], ...] = ()
    """Runs of lemmas that will do in its place: its synonyms, or its parts as one word."""
    signed: tuple[str, ...] = ()
    """The terms that it has if a page writes it with signs, as `e-pošta` for `epošta`."""
    literal: str = ""
    """Its term as it was typed, if that was with signs. A word that signs split has these three on its last part."""

    @property
    def terms(self) -> tuple[str, ...]:
        return self.lemmas or self.forms

    def field(self, zone: str) -> str:
        return zone if self.lemmas else f"{zone}_forms"


def typed_words(text: TextQuery) -> list[str]:
    return split(clean(text.text))


def words_of(text: TextQuery, expander: QueryExpander) -> list[QueryWord]:
    typed = typed_words(text)
    expansions = [expander.expand(word) for word in typed]
    words = [QueryWord(() if text.exact else expansion.lemmas, expansion.forms) for expansion in expansions]
    # Scripts without spaces are indexed in pairs, so one character is the beginning of a term.
    lone_ideograph = len(typed) == 1 and len(typed[0]) == 1 and typed[0] >= IDEOGRAPHS_FROM
    if words and (text.prefix or lone_ideograph):
        if len(typed[-1]) < MIN_PREFIX and not lone_ideograph:
            raise Refusal(_("Put at least %(limit)d letters before the asterisk.") % {"limit": MIN_PREFIX})
        words[-1] = QueryWord(prefix=fold(typed[-1]))
    elif words and " " not in text.text.strip():
        words[-1] = _with_signs(words[-1], text, expander)
    return words


def _with_signs(last: QueryWord, text: TextQuery, expander: QueryExpander) -> QueryWord:
    found = list(signed_words(clean(text.text), "sl"))
    literal = signed_term(found[0].literal) if len(found) == 1 else ""
    joined = found[0].joined if literal else "" if found or typed_words(text)[1:] else typed_words(text)[0]
    if text.exact or not joined:
        return replace(last, literal=literal)
    expansion = expander.expand(joined)
    signed = {signed_term(spelling) for spelling in (*expansion.guesses, *(found[0][1:] if literal else ()))}
    aliases = ((expansion.lemmas,),) if literal else ()
    return replace(last, aliases=aliases, signed=tuple(sorted(signed)), literal=literal)


def with_synonyms(
    words: Mapping[TextQuery, list[QueryWord]], expander: QueryExpander
) -> dict[TextQuery, list[QueryWord]]:
    """Give each plain word of a listed name the name's synonyms as aliases. Other words are left out."""
    typed = [
        (text, word) for text in words if text.plain and not (text.exact or text.prefix) for word in typed_words(text)
    ]
    found = list(synonyms_in([set(expander.expand(word).guesses) for _text, word in typed])) if typed else []
    expander.look_up(word for _run, other in found for word in other)
    changed: dict[TextQuery, list[QueryWord]] = {}
    for run, other in found[:MAX_SYNONYMS]:
        alias = tuple(expander.expand(word).lemmas for word in other)
        for text in dict.fromkeys(typed[at][0] for at in run):
            *parts, last = changed.get(text, words[text])
            changed[text] = [*parts, replace(last, aliases=(*last.aliases, alias))]
    return changed


def zones_of(text: TextQuery, open_zones: tuple[str, ...]) -> tuple[str, ...]:
    """Return the zones in which to search for the text, out of `open_zones`."""
    asked = "main" if text.zone == "text" else text.zone
    return tuple(zone for zone in open_zones if asked in ("", zone))


def text_clause(text: TextQuery, words: list[QueryWord], zones: tuple[str, ...]) -> Clause:
    zones = zones_of(text, zones)
    if not zones or not words:
        return NOTHING
    last = words[-1]
    others = [
        ConstantScore(other, WEIGHTS[zone] * len(words))
        for zone in zones
        for other in (any_term(f"{zone}_forms", last.signed), *(_run(zone, alias) for alias in last.aliases))
        if other != NOTHING
    ]
    found = any_of([_as_words(text, words, zones), *others])
    written = any_of(any_term(f"{zone}_forms", [last.literal]) for zone in LEADING if zone in zones and last.literal)
    return found if written == NOTHING else AllOf((found,), boosts=(ConstantScore(written, AS_WRITTEN),))


def _run(zone: str, places: tuple[tuple[str, ...], ...]) -> Clause:
    return clauses.Phrase(zone, places) if places[1:] else any_term(zone, places[0])


def _as_words(text: TextQuery, words: list[QueryWord], zones: tuple[str, ...]) -> Clause:
    if len(words) < 2 or words[-1].prefix:
        return all_of(_word_clause(word, zones) for word in words)
    if text.within is None:
        places = tuple(word.terms for word in words)
        return _scored_phrase([clauses.Phrase(words[0].field(zone), places) for zone in zones], words, zones)
    if len(words) > MAX_NEAR_WORDS:
        raise Refusal(_("At most %(limit)d words can be asked to stand near each other.") % {"limit": MAX_NEAR_WORDS})
    return _scored_phrase([_near(words, zone, text.within) for zone in zones], words, zones)


def without_text(clause: Clause) -> Clause:
    """Rewrite a clause on the record's zones, so that it matches no subject or class that is derived from the text."""
    match clause:
        case AllOf():
            parts = (tuple(map(without_text, part)) for part in (clause.parts, clause.without, clause.boosts))
            return AllOf(*parts)
        case clauses.AnyOf():
            return any_of(map(without_text, clause.parts))
        case clauses.AtLeast():
            return clauses.at_least(clause.count, map(without_text, clause.parts))
        case ConstantScore() | clauses.Cached():
            return replace(clause, clause=without_text(clause.clause))
    if clause.field == "udc_suggested":
        return NOTHING
    return _marked_clause(clause) if clause.field in ("subject", "subject_forms") else clause


def _marked_clause(clause: Clause) -> Clause:
    def marked(terms: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(RECORD_MARK + term for term in terms)

    match clause:
        case Term():
            return replace(clause, value=RECORD_MARK + clause.value)
        case clauses.Terms():
            return replace(clause, values=marked(clause.values))
        case clauses.Prefixes():
            return replace(clause, prefixes=marked(clause.prefixes))
        case clauses.Phrase():
            return replace(clause, places=tuple(map(marked, clause.places)))
        case clauses.Near():
            return replace(clause, left=marked(clause.left), right=marked(clause.right))
    return NOTHING


def exact_first(word: QueryWord, zones: tuple[str, ...]) -> Clause:
    """Boost the pages that have a one-word query as typed above those that have only its other forms."""
    exact = any_of(any_term(f"{zone}_forms", word.forms) for zone in LEADING if zone in zones)
    return ConstantScore(exact, EXACT_FIRST)


def _word_clause(word: QueryWord, zones: tuple[str, ...]) -> Clause:
    if word.prefix:
        return any_of(
            ConstantScore(clauses.Prefixes(word.field(zone), (word.prefix,)), WEIGHTS[zone]) for zone in zones
        )
    terms = [Term(word.field(zone), term, WEIGHTS[zone]) for zone in zones for term in word.terms]
    exact = [
        Term(f"{zone}_forms", form, WEIGHTS[zone] * EXACT_WEIGHT)
        for zone in LEADING
        for form in word.forms
        if word.lemmas and zone in zones
    ]
    return any_of([*terms, *exact])


def _near(words: list[QueryWord], zone: str, gap: int) -> Clause:
    """Require every pair of the words to be near. The engines agree on proximity only for two words."""
    field, groups = words[0].field(zone), [word.terms for word in words]
    pairs = [(left, right) for left, right in combinations(groups, 2) if set(left).isdisjoint(right)]
    return all_of([*(any_term(field, terms) for terms in groups), *(clauses.Near(field, *pair, gap) for pair in pairs)])


def _scored_phrase(in_zones: list[Clause], words: list[QueryWord], zones: tuple[str, ...]) -> Clause:
    """Score a phrase by the zone that has it and by its words, because the engines' own phrase scores differ."""
    found = any_of(
        ConstantScore(clause, WEIGHTS[zone] * len(words)) for zone, clause in zip(zones, in_zones, strict=True)
    )
    leading = tuple(zone for zone in zones if zone in LEADING) or zones[:1]
    return AllOf((found,), boosts=tuple(_word_clause(word, leading) for word in dict.fromkeys(words)))
