"""The access rules as engine filters. They agree with `Policy.decide`, capture by capture."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ingest.access import Policy, RuleTarget
from ingest.access.restriction_set import RestrictionSet
from ingest.access.restrictions import AccessSubject
from ingest.archive.models import Collection
from search.engines.clauses import EVERYTHING, NOTHING, Clause, Range, all_of, any_of, any_term
from search.engines.interface import IndexReader, Sort
from search.engines.stored_fields import OUTSIDE_OWNER, PUBLIC_OWNER, StoredFields
from search.indexing.prefix_terms import keys_clause
from search.query.periods import ALWAYS, Period, seconds_of, time_of


class _Group(NamedTuple):
    """A `RestrictionGroup` as clauses."""

    inside: Clause
    unless: Clause
    since: int | None


class _CompiledRules:
    """The parts of a filter that depend on the restrictions alone, and that all searches under them share."""

    def __init__(self, restrictions: RestrictionSet) -> None:
        targets = [*(restriction.where for restriction in restrictions), *restrictions.exceptions]
        self.named_ids = {where.capture_id for where in targets if where.capture_id}
        self.named = any_term("capture", self.named_ids)
        self.embargo_starts = sorted({seconds_of(rule.since) for rule in restrictions if rule.since})
        general = restrictions.filter(lambda restriction: not restriction.where.capture_id)
        self.unlisting, self.unreadable = _groups(general.on_listing), _groups(general)


class AccessFilter:
    """The filter for what one viewer may see of the entries that the query matches.

    An entry holds many captures, so a rule that names one capture cannot be an engine filter. The few entries with
    such a capture are read and decided one by one.
    """

    def __init__(self, reader: IndexReader, policy: Policy, query: Clause) -> None:
        self.policy = policy
        self._rules = policy.all_restrictions.derived(_CompiledRules)
        named = () if self._rules.named == NOTHING else reader.entries(all_of([self._rules.named, query]), Sort.NEWEST)
        self.named_entries = [match.stored for match in named]

    @property
    def open_until(self) -> int:
        """Return the latest capture time, in seconds, that no embargo by age covers."""
        return self._rules.embargo_starts[0] - 1 if self._rules.embargo_starts else ALWAYS.last

    def clause(self, period: Period, *, readable: bool, outside: bool = False) -> Clause:
        """Match the entries with a capture in the period that is listed or, with `readable`, may be read."""
        user_id = self.policy.viewer.user_id
        owners = [OUTSIDE_OWNER] if outside else [PUBLIC_OWNER, *([str(user_id)] if user_id else [])]
        groups = self._rules.unreadable if readable else self._rules.unlisting
        ruled = all_of([_during(period)], without=[*_restricted(groups, period), self._rules.named])
        decided = [
            entry
            for entry, captures in self._named_captures.items()
            if any(seconds in period and (is_readable or not readable) for seconds, _id, is_readable in captures)
        ]
        return all_of([any_term("owner", owners), self._published, any_of([ruled, any_term("entry", decided)])])

    def visible_captures(self, stored: StoredFields, period: Period) -> tuple[list[tuple[int, str]], bool]:
        """Return an entry's readable captures and True or, if it has none, its listed captures and False."""
        listed = [capture for capture in self._listed_captures(stored) if capture[0] in period]
        readable = [(seconds, capture_id) for seconds, capture_id, is_readable in listed if is_readable]
        return readable or [capture[:2] for capture in listed], bool(readable)

    def _listed_captures(self, stored: StoredFields) -> Iterator[tuple[int, str, bool]]:
        """Yield the time and id of each listed capture, and whether it is readable."""
        decisions: dict[tuple[str, int], list[bool]] = {}
        for seconds, capture_id in stored.captures:
            # Captures that no rule names, and that the same embargoes cover, share one decision.
            named_id = capture_id if capture_id in self._rules.named_ids else ""
            kind = (named_id, bisect_right(self._rules.embargo_starts, seconds))
            if kind not in decisions:
                subject = AccessSubject(named_id, stored.key, "GET", time_of(seconds), stored.collections, stored.site)
                decisions[kind] = [rule.decision.listed for rule in self.policy.all_restrictions.closing(subject)]
            if all(decisions[kind]):
                yield seconds, capture_id, not decisions[kind]

    @cached_property
    def _named_captures(self) -> dict[str, list[tuple[int, str, bool]]]:
        return {stored.entry: list(self._listed_captures(stored)) for stored in self.named_entries}

    @cached_property
    def _published(self) -> Clause:
        if not self.policy.unpublished:
            return EVERYTHING
        known = Collection.objects.exclude(id__in=self.policy.unpublished).values_list("id", flat=True)
        return any_term("collection", map(str, known))


def _groups(restrictions: RestrictionSet) -> list[_Group]:
    return [
        _Group(_inside(group.targets), _inside(group.unless), seconds_of(group.since) if group.since else None)
        for group in restrictions.groups
    ]


def _restricted(groups: Sequence[_Group], period: Period) -> Iterator[Clause]:
    """Yield clauses that match the entries whose captures in the period are all restricted."""
    for inside, unless, since in groups:
        # The oldest capture of the period is open if any is, so one test serves every embargo by age at once.
        old_enough = NOTHING if since is None else _during(period & Period(last=since - 1))
        yield all_of([inside], without=[unless, old_enough])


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
