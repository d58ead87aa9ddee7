"""The access rules as engine filters. They agree with `Policy.decide`, capture by capture."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from ingest.access import Policy, RuleTarget
from ingest.access.restriction_set import RestrictionSet
from ingest.access.restrictions import AccessSubject
from ingest.archive.models import Collection
from search.engines.clauses import EVERYTHING, NOTHING, Cached, Clause, Range, all_of, any_of, any_term
from search.engines.interface import IndexReader, Sort
from search.engines.stored_fields import StoredFields
from search.indexing.prefix_terms import keys_clause
from search.query.periods import ALWAYS, Period, seconds_of, time_of

MAX_UNCACHED = 100
"""Up to this many restrictions, an engine runs a filter faster than it could remember one."""
MAX_PARTLY_EMBARGOED = 300
"""Up to this many entries that an embargo by age cuts in two are read. More are counted by the engine, year by year."""


_Entry = tuple[str, str, tuple[int, ...]]
"""An entry's key, site and collections."""


class _Embargo(NamedTuple):
    inside: Clause
    since: int


class _Closure:
    """Restrictions as clauses. An entry is closed if its captures in a period all are, or if a rule names one."""

    def __init__(self, restrictions: RestrictionSet) -> None:
        self.capture_ids = {restriction.where.capture_id for restriction in restrictions} - {""}
        lasting, self.embargoes = [any_term("capture", self.capture_ids)], []
        for group in restrictions.filter(lambda restriction: not restriction.where.capture_id).groups:
            inside = all_of([_inside(group.targets)], without=[_inside(group.unless)])
            if group.since:
                self.embargoes.append(_Embargo(inside, seconds_of(group.since)))
            else:
                lasting.append(inside)
        self._lasting = _cached(any_of(lasting), restrictions)
        self._always = _cached(self._during(ALWAYS), restrictions) if self.embargoes else self._lasting

    def clause(self, period: Period) -> Clause:
        return self._always if period == ALWAYS else self._during(period)

    def _during(self, period: Period) -> Clause:
        # The oldest capture of the period is open if any is, so one test serves every embargo by age at once.
        embargoed = [
            all_of([inside], without=[_during(period & Period(last=since - 1))])
            for inside, since in self.embargoes
            if since <= period.last
        ]
        return any_of([self._lasting, *embargoed])


class _CompiledRules:
    """The parts of a filter that depend on the restrictions alone, and that all searches under them share."""

    def __init__(self, restrictions: RestrictionSet) -> None:
        self.unlisted = _Closure(restrictions.on_listing)
        self.withheld = _Closure(restrictions.filter(lambda restriction: restriction.decision.listed))
        self.allowed_ids = {where.capture_id for where in restrictions.exceptions} - {""}
        self.named_ids = self.allowed_ids | self.unlisted.capture_ids | self.withheld.capture_ids
        embargoes = [*self.unlisted.embargoes, *self.withheld.embargoes]
        self.embargo_starts = sorted({seconds_of(rule.since) for rule in restrictions if rule.since})
        named = any_term("capture", self.named_ids)
        cut = [all_of([inside, _during(Period(last=since - 1)), _during(Period(since))]) for inside, since in embargoes]
        self.named = _cached(named, restrictions)
        self.named_or_cut = _cached(any_of([named, *cut]), restrictions)
        self.access = lru_cache(maxsize=4096)(partial(_access, restrictions))


class AccessFilter:
    """The filter for what one viewer may see of the entries that the query matches.

    An entry holds many captures, so an engine cannot tell what is left of it when a rule names one of them. The few
    such entries are closed as a whole, then read and decided one by one, and opened again by their ids.
    """

    def __init__(self, reader: IndexReader, policy: Policy, query: Clause) -> None:
        self.policy = policy
        self._rules = rules = policy.all_restrictions.derived(_CompiledRules)
        self.open_until = ALWAYS.last
        """The latest capture time, in seconds, up to which only `partly_visible` entries have hidden captures."""
        doubtful = rules.named_or_cut
        count = 0 if doubtful == NOTHING else reader.count(all_of([doubtful, query]))
        if rules.embargo_starts and count > len(rules.named_ids) + MAX_PARTLY_EMBARGOED:
            self.open_until, doubtful = rules.embargo_starts[0] - 1, rules.named
        matches = reader.entries(all_of([doubtful, query]), Sort.NEWEST) if count and doubtful != NOTHING else ()
        self._decided = [(stored, list(self._listed_captures(stored))) for stored, _score in matches]
        self._reopened_entries: dict[tuple[_Closure, Period], Clause] = {}
        self.partly_visible = [
            stored
            for stored, listed in self._decided
            if listed and (len(listed) < len(stored.captures) or len({capture[2] for capture in listed}) > 1)
        ]
        """The entries that match the query, and whose captures are not all equally open."""

    def clause(self, period: Period, *, readable: bool, owners: Sequence[str]) -> Clause:
        """Match these owners' entries with a capture in the period that is listed or, with `readable`, may be read."""
        rules = self._rules
        ruled = all_of([_during(period)], without=[rules.unlisted.clause(period)])
        listed = any_of([ruled, self._reopened(rules.unlisted, period, readable=False)])
        withheld = [self.withheld(period)] if readable else []
        return all_of([any_term("owner", owners), self._published, listed], without=withheld)

    def withheld(self, period: Period) -> Clause:
        """Match, among the entries that are listed in the period, those with no readable capture in it."""
        closed = self._rules.withheld.clause(period)
        if closed == NOTHING:
            return NOTHING
        return all_of([closed], without=[self._reopened(self._rules.withheld, period, readable=True)])

    def visible_captures(self, stored: StoredFields, period: Period) -> tuple[list[tuple[int, str]], bool]:
        """Return an entry's readable captures and True or, if it has none, its listed captures and False."""
        listed = [capture for capture in self._listed_captures(stored) if capture[0] in period]
        readable = [(seconds, capture_id) for seconds, capture_id, is_readable in listed if is_readable]
        return readable or [capture[:2] for capture in listed], bool(readable)

    def _listed_captures(self, stored: StoredFields) -> Iterator[tuple[int, str, bool]]:
        """Yield the time and id of each listed capture, and whether it is readable."""
        rules, entry = self._rules, (stored.key, stored.site, tuple(stored.collections))
        starts = [ALWAYS.first, *rules.embargo_starts]
        for seconds, capture_id in stored.captures:
            # Captures that no rule names, and that the same embargoes cover, share one decision.
            named_id = capture_id if capture_id in rules.named_ids else ""
            is_listed, is_readable = rules.access(entry, named_id, starts[bisect_right(starts, seconds) - 1])
            if is_listed:
                yield seconds, capture_id, is_readable

    def _reopened(self, closure: _Closure, period: Period, *, readable: bool) -> Clause:
        """Match the entries that the closure may have shut for one capture's sake, but that have an open one."""
        if (closure, period) not in self._reopened_entries:
            ids = (closure.capture_ids, self._rules.allowed_ids)
            entries = [
                stored.entry
                for stored, listed in self._decided
                if any(seconds in period and (is_readable or not readable) for seconds, _id, is_readable in listed)
                and any(capture_id in named for _time, capture_id in stored.captures for named in ids)
            ]
            self._reopened_entries[closure, period] = _cached(any_term("entry", entries), self.policy.all_restrictions)
        return self._reopened_entries[closure, period]

    @cached_property
    def _published(self) -> Clause:
        if not self.policy.unpublished:
            return EVERYTHING
        known = Collection.objects.exclude(id__in=self.policy.unpublished).values_list("id", flat=True)
        return any_term("collection", map(str, known))


def _access(restrictions: RestrictionSet, entry: _Entry, capture_id: str, since: int) -> tuple[bool, bool]:
    """Tell whether a capture is listed, and whether it is readable. `since` may stand for its time."""
    key, site, collections = entry
    closing = list(restrictions.closing(AccessSubject(capture_id, key, "GET", time_of(since), collections, site)))
    return all(restriction.decision.listed for restriction in closing), not closing


def _cached(clause: Clause, restrictions: RestrictionSet) -> Clause:
    return Cached(clause) if len(restrictions) > MAX_UNCACHED and clause != NOTHING else clause


def _inside(targets: Sequence[RuleTarget]) -> Clause:
    keys = [target.key for target in targets if target.key]
    prefixes = [prefix for target in targets for prefix in target.prefixes]
    collections = [str(target.collection_id) for target in targets if target.collection_id]
    sites = [target.site for target in targets if target.site]
    return any_of([keys_clause(keys, prefixes), any_term("collection", collections), any_term("site", sites)])


def _during(period: Period) -> Clause:
    if period == ALWAYS:
        return EVERYTHING
    return Range("time", period.first, period.last) if period else NOTHING
