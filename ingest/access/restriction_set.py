"""All the restrictions on one viewer, indexed so that a request pays only for those that concern it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from ingest.access.prefix_index import PrefixIndex
from ingest.access.restrictions import AccessSubject, Restriction, RuleTarget

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class RestrictionGroup:
    """Restrictions that one condition can test.

    It closes the captures in one of `targets` and in none of `unless`, made at or after `since` if set.
    """

    targets: list[RuleTarget]
    unless: list[RuleTarget]
    since: datetime | None


class RestrictionSet(tuple[Restriction, ...]):
    """Restrictions, the strictest first. Requests under the same rules share one set, and all that is built from it."""

    def __hash__(self) -> int:
        return self._hash

    def derived(self, build: Callable[..., T], *arguments: Hashable) -> T:
        """Return `build(self, *arguments)`, which is kept for as long as this set is."""
        if (build, arguments) not in self._derived:
            self._derived[build, arguments] = build(self, *arguments)
        result: T = self._derived[build, arguments]
        return result

    def filter(self, is_kept: Callable[[Restriction], object]) -> "RestrictionSet":
        return RestrictionSet(filter(is_kept, self))

    def about(self, keys: Sequence[str]) -> "RestrictionSet":
        """Keep the restrictions and exceptions that can match one of these keys."""
        return self._part(self._index.matching(keys), self._exception_index.matching(keys))

    def under(self, prefixes: Sequence[str]) -> "RestrictionSet":
        """Keep the restrictions and exceptions that can match a key with one of these prefixes."""
        return self._part(self._index.overlapping(prefixes), self._exception_index.overlapping(prefixes))

    def closing(self, subject: AccessSubject) -> Iterator[Restriction]:
        """Yield the restrictions that close a capture or an item, the strictest first."""
        near = sorted({*self._index.matching([subject.key]), *self._by_capture.get(subject.capture_id, ())})
        covering = [self[at] for at in near if self[at].covers(subject)]
        if not any(restriction.unless for restriction in covering):
            return iter(covering)
        exceptions = (self.exceptions[at] for at in self._exception_index.matching([subject.key]))
        allowed = max((where.specificity for where in exceptions if where.covers(subject)), default=(0, 0))
        return (restriction for restriction in covering if restriction.where.specificity >= allowed)

    @cached_property
    def on_listing(self) -> "RestrictionSet":
        """The restrictions that also keep a capture out of lists."""
        return self.filter(lambda restriction: not restriction.decision.listed)

    @cached_property
    def on_collections(self) -> "RestrictionSet":
        return self.filter(lambda restriction: restriction.where.collection_id)

    @cached_property
    def exceptions(self) -> list[RuleTarget]:
        """The targets of all exceptions, the widest first."""
        found = {id(where): where for unless in self._distinct_unless.values() for where in unless}
        return sorted(found.values(), key=lambda where: where.specificity)

    @cached_property
    def groups(self) -> list[RestrictionGroup]:
        """The restrictions in a few groups, however many of them have exceptions of their own.

        Restrictions can pool their exceptions, unless one lies inside another's exception, which would then open it.
        So they are grouped by how many exceptions deep they lie.
        """
        depths = [0] * len(self)
        exceptions_of: dict[int, list[int]] = defaultdict(list)
        for number, exception in enumerate(self.exceptions):
            near = self._index.overlapping(exception.reach)
            wider = {at for at in near if self[at].where.specificity < exception.specificity}
            depth = max((depths[at] + 1 for at in wider), default=0)
            for at in near:
                if at in wider:
                    exceptions_of[at].append(number)
                else:
                    depths[at] = max(depths[at], depth)
        alike: dict[tuple[int, datetime | None], list[int]] = defaultdict(list)
        for at, restriction in enumerate(self):
            alike[depths[at], restriction.since].append(at)
        return [
            RestrictionGroup(
                [self[at].where for at in members],
                [self.exceptions[number] for number in {number for at in members for number in exceptions_of[at]}],
                since,
            )
            for (_depth, since), members in alike.items()
        ]

    def digest(self, user_id: int | None, unpublished: frozenset[int]) -> str:
        """Return `Policy.version`."""
        facts = (user_id, self._plain_values, sorted(unpublished))
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def _part(self, positions: Iterable[int], exception_positions: Iterable[int]) -> "RestrictionSet":
        exceptions = [self.exceptions[at] for at in exception_positions]

        def narrowed(restriction: Restriction) -> Restriction:
            narrower = (where for where in exceptions if where.specificity > restriction.where.specificity)
            unless = tuple(where for where in narrower if where.may_overlap(restriction.where))
            return replace(restriction, unless=unless)

        return RestrictionSet(narrowed(self[at]) if self[at].unless else self[at] for at in positions)

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(restriction.where for restriction in self))

    @cached_property
    def _index(self) -> PrefixIndex:
        return PrefixIndex(restriction.where.reach for restriction in self)

    @cached_property
    def _by_capture(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for at, restriction in enumerate(self):
            if restriction.where.capture_id:
                positions[restriction.where.capture_id].append(at)
        return positions

    @cached_property
    def _exception_index(self) -> PrefixIndex:
        return PrefixIndex(where.reach for where in self.exceptions)

    @cached_property
    def _distinct_unless(self) -> dict[int, tuple[RuleTarget, ...]]:
        """Each `unless` by its `id`. Thousands of restrictions share one, which has every exception for a capture."""
        return {id(restriction.unless): restriction.unless for restriction in self}

    @cached_property
    def _plain_values(self) -> tuple[object, ...]:
        unless = {
            identity: _Written(repr(tuple(where.plain_values() for where in targets)))
            for identity, targets in self._distinct_unless.items()
        }
        return tuple(
            (
                restriction.where.plain_values(),
                (restriction.decision.access.value, restriction.decision.reason, str(restriction.decision.until)),
                unless[id(restriction.unless)],
                str(restriction.since),
            )
            for restriction in self
        )


class _Written(str):
    """The `repr` of a value, standing in for that value."""

    def __repr__(self) -> str:
        return str(self)
