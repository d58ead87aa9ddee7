"""The access rules as engine filters. They agree with `Policy.decide`, capture by capture."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ingest.access import Policy, Restriction, RuleTarget
from ingest.access.restrictions import AccessSubject
from ingest.archive.models import Collection
from search.engines.clauses import EVERYTHING, NOTHING, Clause, Range, all_of, among, any_of
from search.engines.interface import IndexReader, Sort
from search.indexing.prefix_terms import keys_clause
from search.indexing.stored_fields import OUTSIDE_OWNER, PUBLIC_OWNER, StoredFields, stored_fields_of
from search.query.periods import ALWAYS, Period, seconds_of, time_of


class AccessFilter:
    """What one viewer may see of the entries that `asked` matches.

    A rule that names one capture cannot be a filter on an entry, which has many. The few entries that hold such a
    capture are read and decided one by one.
    """

    def __init__(self, reader: IndexReader, policy: Policy, asked: Clause) -> None:
        self.policy = policy
        self.general = [restriction for restriction in policy.all_restrictions if not restriction.where.capture_id]
        self.by_capture: dict[str, list[Restriction]] = defaultdict(list)
        for restriction in policy.all_restrictions:
            if restriction.where.capture_id:
                self.by_capture[restriction.where.capture_id].append(restriction)
        allowed = {where.capture_id for restriction in self.general for where in restriction.unless if where.capture_id}
        self.named = among("capture", [*self.by_capture, *allowed])
        self.named_cards: list[StoredFields] = []
        if self.named != NOTHING and (count := reader.count(named := all_of([self.named, asked]))):
            self.named_cards = list(
                filter(None, stored_fields_of(reader, reader.matches(named, Sort.NEWEST, count).references))
            )

    @property
    def open_until(self) -> int:
        """No embargo by age closes a capture made up to this second."""
        return min((seconds_of(one.since) - 1 for one in self.general if one.since), default=ALWAYS.last)

    def clause(self, period: Period, *, readable: bool, outside: bool = False) -> Clause:
        """Entries with a capture of the period that is listed, or with `readable` can be read."""
        user_id = self.policy.viewer.user_id
        owners = [OUTSIDE_OWNER] if outside else [PUBLIC_OWNER, *([str(user_id)] if user_id else [])]
        restrictions = [restriction for restriction in self.general if readable or not restriction.decision.listed]
        ruled = all_of([_during(period)], without=[*_closed(restrictions, period), self.named])
        decided = among("entry", [card.entry for card in self.named_cards if self._open(card, period, readable)])
        return all_of([among("owner", owners), self._published, any_of([ruled, decided])])

    def shown(self, card: StoredFields, period: Period) -> tuple[list[tuple[int, str]], bool]:
        """The captures of a matching entry that can be read, and True; failing those, the listed ones, and False."""
        readable = self._open(card, period, readable=True)
        return readable or self._open(card, period, readable=False), bool(readable)

    def _open(self, card: StoredFields, period: Period, readable: bool) -> list[tuple[int, str]]:
        anywhen = AccessSubject("", card.key, "GET", None, card.collections)
        covering = [restriction for restriction in self.general if restriction.where.covers(anywhen)]
        return [
            (seconds, capture_id)
            for seconds, capture_id in card.captures
            if seconds in period
            and not any(
                restriction.closes(AccessSubject(capture_id, card.key, "GET", time_of(seconds), card.collections))
                for restriction in (*covering, *self.by_capture.get(capture_id, ()))
                if readable or not restriction.decision.listed
            )
        ]

    @cached_property
    def _published(self) -> Clause:
        if not self.policy.unpublished:
            return EVERYTHING
        known = Collection.objects.exclude(id__in=self.policy.unpublished).values_list("id", flat=True)
        return among("collection", map(str, known))


def _closed(restrictions: Sequence[Restriction], period: Period) -> Iterator[Clause]:
    alike: dict[tuple[tuple[RuleTarget, ...], int | None], list[RuleTarget]] = defaultdict(list)
    for restriction in restrictions:
        alike[restriction.unless, seconds_of(restriction.since) if restriction.since else None].append(
            restriction.where
        )
    for (unless, since), wheres in alike.items():
        # The oldest capture of the period is open if any is, so one test serves every embargo by age at once.
        old_enough = NOTHING if since is None else _during(period & Period(last=since - 1))
        yield all_of([_inside(wheres)], without=[_inside(unless), old_enough])


def _inside(wheres: Iterable[RuleTarget]) -> Clause:
    wheres = list(wheres)
    keys = keys_clause([one.key for one in wheres if one.key], [prefix for one in wheres for prefix in one.prefixes])
    return any_of([keys, among("collection", [str(one.collection_id) for one in wheres if one.collection_id])])


def _during(period: Period) -> Clause:
    if period == ALWAYS:
        return EVERYTHING
    return Range("time", period.first, period.last) if period else NOTHING
