"""The rules under which pages are counted: a copy of those that keep captures out of lists, and of the exceptions.

With a copy, every page is counted under one known set of rules. What differs between it and the rules in force is
then exactly what must be counted again, however and whenever the rules were changed.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from ingest.access.prefix_index import PrefixIndex
from ingest.access.restriction_set import RestrictionSet
from ingest.access.restrictions import ACCESS_BY_EFFECT, AccessDecision, AccessSubject, RuleTarget, restrictions_of
from ingest.access.stored_rules import StoredRules, stored_rules
from ingest.archive.models import Collection, Rule
from ingest.summaries.models import CountedRules
from ingest.summaries.visibility import audience_code

NO_BARRIERS: frozenset[frozenset[str]] = frozenset()
SHUT = frozenset({frozenset[str]()})


@dataclass(frozen=True, slots=True)
class ListingRule:
    effect: str
    age_days: int | None
    audience: str
    """The code of the audience for which an exception holds. Empty if it holds for everybody."""
    where: RuleTarget

    @classmethod
    def from_json(cls, values: list[Any]) -> "ListingRule":
        effect, age_days, audience, target = values
        parts: list[Any] = [tuple(part) if isinstance(part, list) else part for part in target]
        return cls(effect, age_days, audience, RuleTarget(*parts))

    def as_json(self) -> tuple[Any, ...]:
        return astuple(self)

    @property
    def is_exception(self) -> bool:
        return self.effect == Rule.Effect.ALLOW


@dataclass(frozen=True, slots=True)
class RulesInForce:
    stored: StoredRules
    day: date
    collection_ids: dict[str, int]

    @classmethod
    def load(cls) -> "RulesInForce":
        stored = stored_rules()
        named = Collection.objects.filter(name__in=stored.collection_names).order_by("name")
        return cls(stored, timezone.now().date(), dict(named.values_list("name", "id")))

    @property
    def stamp(self) -> str:
        return hashlib.sha256(repr((self.stored.revision, self.day, self.collection_ids)).encode()).hexdigest()

    def listing_rules(self) -> set[ListingRule]:
        found = set()
        for rule, where in self.stored.in_force(self.stored.audiences, self.day, self.collection_ids):
            if rule.effect == Rule.Effect.ALLOW:
                audience = audience_code((rule.role, rule.networks)) if rule.role or rule.networks else ""
                found.add(ListingRule(rule.effect, None, audience, where))
            elif not AccessDecision(ACCESS_BY_EFFECT[rule.effect]).listed:
                found.add(ListingRule(rule.effect, rule.age_days, "", where))
        return found


class RuleBook:
    """One copy of the rules, indexed for asking about many captures."""

    def __init__(self, stamp: str, day: date, rules: Iterable[ListingRule]) -> None:
        self.stamp, self.day, self.rules = stamp, day, set(rules)
        public = [rule for rule in self.rules if not rule.audience]
        pairs = ((Rule(effect=rule.effect, age_days=rule.age_days), rule.where) for rule in public)
        self._restrictions = RestrictionSet(restrictions_of(pairs, day))
        self._exceptions = [rule for rule in self.rules if rule.audience]
        self._index = PrefixIndex(rule.where.reach for rule in self._exceptions)

    def barriers(self, subject: AccessSubject) -> tuple[frozenset[frozenset[str]], date | None]:
        """Return a capture's `Visibility.barriers`, and the next day on which an embargo by age lets go of it."""
        closing = list(self._restrictions.closing(subject)) if self._restrictions else []
        if not closing:
            return NO_BARRIERS, None
        near = (self._exceptions[at] for at in self._index.matching([subject.key]))
        exceptions = [rule for rule in near if rule.where.covers(subject)]
        barriers = frozenset(
            frozenset(rule.audience for rule in exceptions if rule.where.specificity > restriction.where.specificity)
            for restriction in closing
        )
        time = subject.time
        waits = [time.date() - restriction.since.date() for restriction in closing if restriction.since and time]
        opens = self.day + min(min(waits) + timedelta(1), date.max - self.day) if waits else None
        return SHUT if barriers >= SHUT else barriers, opens


_latest: RuleBook | None = None


def counted_stamp() -> str | None:
    return CountedRules.objects.values_list("stamp", flat=True).first()


def rule_book() -> RuleBook | None:
    """Return the counted rules, or None if counting has not begun. Hold the rules' lock."""
    global _latest
    book, stamp = _latest, counted_stamp()
    if stamp is None:
        return None
    if book is None or book.stamp != stamp:
        row = CountedRules.objects.get()
        book = _latest = RuleBook(row.stamp, row.day, map(ListingRule.from_json, row.rules))
    return book


def count_under(rules: RulesInForce) -> None:
    """Make these the counted rules."""
    values = {"stamp": rules.stamp, "day": rules.day, "rules": [rule.as_json() for rule in rules.listing_rules()]}
    CountedRules(id=1, **values).save()
