"""The access rules as engine filters. They agree with `Policy.decide`, capture by capture."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ingest.access import Policy, Restriction, RuleTarget
from ingest.access.restrictions import AccessSubject
from ingest.archive.models import Collection
from search.engines.clauses import EVERYTHING, NOTHING, Clause, Range, all_of, any_of, any_term
from search.engines.interface import IndexReader, Sort
from search.indexing.prefix_terms import keys_clause
from search.indexing.stored_fields import OUTSIDE_OWNER, PUBLIC_OWNER, StoredFields, stored_fields_of
from search.query.periods import ALWAYS, Period, seconds_of, time_of


class AccessFilter:
    """The filter for what one viewer may see of the entries that the query matches.

    An entry holds many captures, so a rule that names one capture cannot be an engine filter. The few entries with
    such a capture are read and decided one by one.
    """

    def __init__(self, reader: IndexReader, policy: Policy, query: Clause) -> None:
        self.policy = policy
        self.general = [restriction for restriction in policy.all_restrictions if not restriction.where.capture_id]
        self.by_capture: dict[str, list[Restriction]] = defaultdict(list)
        for restriction in policy.all_restrictions:
            if restriction.where.capture_id:
                self.by_capture[restriction.where.capture_id].append(restriction)
        allowed = {where.capture_id for restriction in self.general for where in restriction.unless if where.capture_id}
        self.named = any_term("capture", [*self.by_capture, *allowed])
        self.named_entries: list[StoredFields] = []
        if self.named != NOTHING and (count := reader.count(named := all_of([self.named, query]))):
            references = reader.matches(named, Sort.NEWEST, count).references
            self.named_entries = list(filter(None, stored_fields_of(reader, references)))

    @property
    def open_until(self) -> int:
        """Return the latest capture time, in seconds, that no embargo by age covers."""
        ends = (seconds_of(restriction.since) - 1 for restriction in self.general if restriction.since)
        return min(ends, default=ALWAYS.last)

    def clause(self, period: Period, *, readable: bool, outside: bool = False) -> Clause:
        """Match the entries with a capture in the period that is listed or, with `readable`, may be read."""
        user_id = self.policy.viewer.user_id
        owners = [OUTSIDE_OWNER] if outside else [PUBLIC_OWNER, *([str(user_id)] if user_id else [])]
        restrictions = [restriction for restriction in self.general if readable or not restriction.decision.listed]
        ruled = all_of([_during(period)], without=[*_restricted(restrictions, period), self.named])
        decided = [stored.entry for stored in self.named_entries if self._allowed_captures(stored, period, readable)]
        return all_of([any_term("owner", owners), self._published, any_of([ruled, any_term("entry", decided)])])

    def visible_captures(self, stored: StoredFields, period: Period) -> tuple[list[tuple[int, str]], bool]:
        """Return an entry's readable captures and True or, if it has none, its listed captures and False."""
        readable = self._allowed_captures(stored, period, readable=True)
        return readable or self._allowed_captures(stored, period, readable=False), bool(readable)

    def _allowed_captures(self, stored: StoredFields, period: Period, readable: bool) -> list[tuple[int, str]]:
        anywhen = AccessSubject("", stored.key, "GET", None, stored.collections, stored.site)
        covering = [restriction for restriction in self.general if restriction.where.covers(anywhen)]
        return [
            (seconds, capture_id)
            for seconds, capture_id in stored.captures
            if seconds in period
            and not any(
                restriction.closes(replace(anywhen, capture_id=capture_id, time=time_of(seconds)))
                for restriction in (*covering, *self.by_capture.get(capture_id, ()))
                if readable or not restriction.decision.listed
            )
        ]

    @cached_property
    def _published(self) -> Clause:
        if not self.policy.unpublished:
            return EVERYTHING
        known = Collection.objects.exclude(id__in=self.policy.unpublished).values_list("id", flat=True)
        return any_term("collection", map(str, known))


def _restricted(restrictions: Sequence[Restriction], period: Period) -> Iterator[Clause]:
    """Yield clauses that match the entries whose captures in the period are all restricted."""
    alike: dict[tuple[tuple[RuleTarget, ...], int | None], list[RuleTarget]] = defaultdict(list)
    for restriction in restrictions:
        since = seconds_of(restriction.since) if restriction.since else None
        alike[restriction.unless, since].append(restriction.where)
    for (unless, since), targets in alike.items():
        # The oldest capture of the period is open if any is, so one test serves every embargo by age at once.
        old_enough = NOTHING if since is None else _during(period & Period(last=since - 1))
        yield all_of([_inside(targets)], without=[_inside(unless), old_enough])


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
