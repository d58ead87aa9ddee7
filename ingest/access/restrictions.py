"""Restrictions: what each rule closes to one viewer, today."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from functools import lru_cache

from django.utils import timezone

from ingest.access.prefix_index import PrefixIndex
from ingest.archive.models import Rule
from ingest.warc.urls import KEY_LENGTH, domain_keys, prefix_key, url_key

FOLDED_WWW = re.compile(r"(www[0-9]*)\.")
"""The first label of a host, which lookup keys leave out."""


class Access(StrEnum):
    """The levels of access, from the strictest to the most open."""

    HIDDEN = "hidden"
    PRIVATE = "private"
    BLOCKED = "blocked"
    EMBARGOED = "embargoed"
    RECORD_ONLY = "record_only"
    ON_SITE = "on_site"
    OPEN = "open"


STRICTEST_FIRST = list(Access)
ACCESS_BY_EFFECT: dict[str, Access] = {
    Rule.Effect.HIDE: Access.HIDDEN,
    Rule.Effect.BLOCK: Access.BLOCKED,
    Rule.Effect.EMBARGO: Access.EMBARGOED,
    Rule.Effect.RECORD_ONLY: Access.RECORD_ONLY,
    Rule.Effect.ON_SITE: Access.ON_SITE,
}


@dataclass(frozen=True, slots=True)
class AccessDecision:
    access: Access
    reason: str = ""
    until: date | None = None
    """The first day on which an embargoed capture is open."""

    @property
    def listed(self) -> bool:
        """Whether the capture and its record may appear in lists and counts."""
        return self.access in (Access.OPEN, Access.ON_SITE, Access.RECORD_ONLY)

    @property
    def readable(self) -> bool:
        """Whether the content may be shown."""
        return self.access is Access.OPEN


@dataclass(frozen=True, slots=True)
class AccessSubject:
    """The facts that rules look at, in a capture or an external item."""

    capture_id: str
    key: str
    method: str
    time: datetime | None
    collection_ids: Collection[int]
    site: str | None = None
    """None if only the key is known."""


@dataclass(frozen=True, slots=True)
class RuleTarget:
    """The captures that a rule names: those that match any of the fields that are set."""

    specificity: tuple[int, int]
    capture_id: str = ""
    key: str = ""
    prefixes: tuple[str, ...] = ()
    """Prefixes of the lookup key."""
    post_prefix: str = ""
    """A key prefix for methods other than GET, whose keys include the request's body. They have no documents."""
    collection_id: int | None = None
    site: str = ""
    """One site, without the others that share its keys."""
    site_prefixes: tuple[str, ...] = ()
    """The prefixes of that site's keys."""
    capture_prefix: str = field(default="", compare=False)
    """A prefix of the named capture's key, if the archive knows it. It only spares looking elsewhere."""

    def covers(self, subject: AccessSubject) -> bool:
        return (
            "" != self.capture_id == subject.capture_id
            or "" != self.key == subject.key
            or subject.key.startswith(self.prefixes)
            or (subject.method != "GET" and bool(self.post_prefix) and subject.key.startswith(self.post_prefix))
            or self.collection_id in subject.collection_ids
            or (subject.key.startswith(self.site_prefixes) and subject.site in (None, self.site))
        )

    @property
    def key_prefixes(self) -> list[str]:
        """The prefixes of all keys that the target covers. Empty when it names no URL."""
        return [*self.prefixes, *self.site_prefixes, *filter(None, [self.key, self.post_prefix])]

    @property
    def reach(self) -> list[str]:
        """The key prefixes within which all covered captures lie. Empty when they can lie anywhere."""
        return [self.capture_prefix] if self.capture_prefix else self.key_prefixes

    def plain_values(self) -> tuple[object, ...]:
        values = (self.capture_id, self.key, self.prefixes, self.post_prefix, self.collection_id)
        return (*values, self.site) if self.site else values

    def may_overlap(self, other: "RuleTarget") -> bool:
        ours, theirs = self.key_prefixes, other.key_prefixes
        return not (ours and theirs) or any(a.startswith(b) or b.startswith(a) for a in ours for b in theirs)


@dataclass(frozen=True, slots=True)
class Restriction:
    """A rule in force. It closes captures in `where` and in none of `unless`, made at or after `since` if set."""

    where: RuleTarget
    decision: AccessDecision
    unless: tuple[RuleTarget, ...] = ()
    since: datetime | None = None

    def covers(self, subject: AccessSubject) -> bool:
        """Tell whether it would close the subject if it had no exceptions."""
        return self.where.covers(subject) and (
            self.since is None or (subject.time is not None and subject.time >= self.since)
        )

    def closes(self, subject: AccessSubject) -> bool:
        return self.covers(subject) and not any(where.covers(subject) for where in self.unless)


def restrictions_of(in_force: Iterable[tuple[Rule, RuleTarget]], today: date) -> list[Restriction]:
    """Turn the rules in force into restrictions, the strictest first. Narrower `allow` rules become `unless`."""
    allowed, closing = [], []
    for rule, where in in_force:
        if rule.effect == Rule.Effect.ALLOW:
            allowed.append(replace(where, post_prefix=""))
        else:
            closing.append((rule, where))
    index = PrefixIndex(where.key_prefixes for where in allowed)
    shared: dict[tuple[int, ...], tuple[RuleTarget, ...]] = {(): ()}

    def exceptions_to(where: RuleTarget) -> tuple[RuleTarget, ...]:
        near = () if where.capture_id else index.overlapping(where.key_prefixes)
        narrower = tuple(at for at in near if allowed[at].specificity > where.specificity)
        if narrower not in shared:
            shared[narrower] = tuple(allowed[at] for at in narrower)
        return shared[narrower]

    restrictions = [
        Restriction(
            where,
            AccessDecision(ACCESS_BY_EFFECT[rule.effect], rule.reason, rule.until),
            exceptions_to(where),
            # Whole days, so that what is closed changes once a day and not every second.
            datetime.combine(today - timedelta(rule.age_days), time(), UTC) if rule.age_days else None,
        )
        for rule, where in closing
    ]
    return sorted(restrictions, key=lambda restriction: STRICTEST_FIRST.index(restriction.decision.access))


def has_ended(rule: Rule, today: date | None = None) -> bool:
    return rule.until is not None and rule.until <= (today or timezone.now().date())


def target_of(rule: Rule, collection_ids: Mapping[str, int]) -> RuleTarget | None:
    if rule.scope == Rule.Scope.COLLECTION:
        return RuleTarget((0, 0), collection_id=collection_ids[rule.target]) if rule.target in collection_ids else None
    if (rule.scope, rule.effect) == ("domain", "allow") and (www := FOLDED_WWW.match(rule.target)):
        # The keys of www.x.si are those of x.si. A closing rule may cover all of that, but an exception must not.
        own, subdomains, ports = domain_keys(rule.target)
        return RuleTarget(
            (1, len(own) + rule.www_is_narrower),
            prefixes=(f"{subdomains}{www[1]},",),
            site=rule.target.removeprefix("www."),
            site_prefixes=(own, ports),
        )
    return _parse_target(rule.scope, rule.target)


@lru_cache(maxsize=20_000)
def _parse_target(scope: str, target: str) -> RuleTarget:
    if scope == Rule.Scope.DOMAIN:
        keys = domain_keys(target)
        return RuleTarget((1, len(keys[0])), prefixes=keys)
    if scope == Rule.Scope.PREFIX:
        prefix = prefix_key(target)[:KEY_LENGTH]
        # The key of /sport/ itself has lost its slash.
        return RuleTarget((2, len(prefix)), key=url_key(target)[:KEY_LENGTH], prefixes=(prefix,))
    if scope == Rule.Scope.URL:
        key = url_key(target)[:KEY_LENGTH]
        return RuleTarget((3, 0), key=key, post_prefix=f"{key.partition('?')[0]}?")
    return RuleTarget((4, 0), capture_id=target)
