"""The stored rules, read once by each process and again when they change.

A trigger changes `rules_revision` with every write to the rules, so a change cannot be missed, whoever makes it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from django.db import connection

from ingest.access.restriction_set import RestrictionSet
from ingest.access.restrictions import RuleTarget, has_ended, restrictions_of, target_of
from ingest.access.viewers import Role, Viewer
from ingest.archive.models import Rule

COLUMNS = ("id", "scope", "target", "effect", "reason", "until", "age_days", "www_is_narrower", "role", "networks")
# The last id is part of the revision, because a restore loads rows with triggers off.
REVISION = "SELECT token, (SELECT max(id) FROM archive_rule) FROM rules_revision"
RULES = f"""
    SELECT revision.*, coalesce(capture.key, tombstone.key), {", ".join(f"rule.{name}" for name in COLUMNS)}
    FROM ({REVISION}) revision
    LEFT JOIN archive_rule rule ON TRUE
    LEFT JOIN archive_capture capture ON rule.scope = 'capture' AND capture.id = rule.target
    LEFT JOIN archive_tombstone tombstone ON rule.scope = 'capture' AND tombstone.id = rule.target
    ORDER BY rule.id
"""
MAX_STANDINGS = 16

Audience = tuple[str, str]
"""The role and the networks that a reading room or an exception names."""


class StoredRules:
    """One revision of the rules."""

    def __init__(self, rows: list[tuple[Any, ...]]) -> None:
        self.revision = tuple(rows[0][:2])
        self._rules = [(Rule(**dict(zip(COLUMNS, row[3:], strict=True))), row[2]) for row in rows if row[3] is not None]
        named = {rule.target for rule, _key in self._rules if rule.scope == Rule.Scope.COLLECTION}
        self.collection_names = sorted(named)
        self.audiences = frozenset((rule.role, rule.networks) for rule, _key in self._rules) - {("", "")}
        self._networks = {
            audience: [*map(ip_network, filter(None, audience[1].split(",")))] for audience in self.audiences
        }
        self._restrictions: dict[object, RestrictionSet] = {}

    def restrictions(self, viewer: Viewer, today: date, collection_ids: Mapping[str, int]) -> RestrictionSet:
        """Return a viewer's restrictions. Viewers who belong to the same audiences share them."""
        audiences = frozenset(self.audiences_of(viewer))
        standing = (audiences, today, *map(collection_ids.get, self.collection_names))
        if (found := self._restrictions.get(standing)) is None:
            if len(self._restrictions) >= MAX_STANDINGS:
                self._restrictions = {}
            found = RestrictionSet(restrictions_of(self.in_force(audiences, today, collection_ids), today))
            self._restrictions[standing] = found
        return found

    def audiences_of(self, viewer: Viewer) -> Iterator[Audience]:
        address = _address(viewer.address) if self._networks else None
        for (role, text), networks in self._networks.items():
            has_role = bool(role) and viewer.role >= Role[role.upper()]
            if has_role or (address is not None and any(address in network for network in networks)):
                yield role, text

    def in_force(
        self, audiences: frozenset[Audience], today: date, collection_ids: Mapping[str, int]
    ) -> Iterator[tuple[Rule, RuleTarget]]:
        """Yield the rules that hold today for a viewer who belongs to these audiences, with their targets."""
        for rule, capture_key in self._rules:
            # An exception holds for those whom it names, and a reading room's rule for everybody else.
            is_named, is_exception = (rule.role, rule.networks) in audiences, rule.effect == Rule.Effect.ALLOW
            applies = not (rule.role or rule.networks) or is_named == is_exception
            if applies and not has_ended(rule, today) and (where := target_of(rule, collection_ids)):
                yield rule, replace(where, capture_prefix=_lasting_part(capture_key)) if capture_key else where


_latest: StoredRules | None = None


def stored_rules() -> StoredRules:
    """Return the rules as the database has them now. While they stay the same, this reads one row."""
    global _latest
    rules = _latest
    with connection.cursor() as cursor:
        cursor.execute(REVISION)
        if rules is None or rules.revision != tuple(cursor.fetchone()):
            # One statement, so that the rules are those of the revision under which they are kept.
            cursor.execute(RULES)
            rules = _latest = StoredRules(cursor.fetchall())
    return rules


def _lasting_part(key: str) -> str:
    """Cut a capture's key before its query. If the capture is read again, its request's body may join or leave that."""
    return key.partition("?")[0].rstrip("/")


@lru_cache(maxsize=1024)
def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address
