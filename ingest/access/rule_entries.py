"""Access rules as ledger entries."""

import hashlib
from collections.abc import Iterable
from datetime import UTC, date, datetime

from ingest.archive import ledger
from ingest.archive.audit_log import log
from ingest.archive.ledger import EntryKind, State
from ingest.archive.models import Rule

RULE_FIELDS = ("scope", "target", "effect", "reason", "age_days", "networks", "role")


def write_rule(rule: Rule, by: str) -> Rule:
    """Put an unsaved rule in force, and return its row. Call inside `ledger.locked`."""
    rule.key = key_of(rule)
    ledger.write(EntryKind.RULE, {rule.key: as_state(rule)}, by=by)
    return Rule.objects.get(key=rule.key)


def write_lifting(rules: Iterable[Rule], by: str) -> None:
    """Lift rules. Call inside `ledger.locked`."""
    ledger.write(EntryKind.RULE, {rule.key: None for rule in rules}, by=by)


def rule_as_json(rule: Rule) -> dict[str, object]:
    fields = {name: getattr(rule, name) for name in ("id", *RULE_FIELDS)}
    return fields | {"until": rule.until.isoformat() if rule.until else None}


def as_state(rule: Rule) -> State:
    fields = {name: value for name, value in rule_as_json(rule).items() if name != "id"}
    return fields | {"made_at": rule.made_at.isoformat()} | ({"www_is_narrower": True} if rule.www_is_narrower else {})


def key_of(rule: Rule) -> str:
    """Name a rule by its content, because a restored database reuses ids."""
    identity = f"{rule.made_at.astimezone(UTC):%Y%m%d%H%M%S%f} {rule.scope} {rule.effect} {rule.target}"
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def apply_state(key: str, state: State | None, by: str) -> bool:
    """Apply a rule's ledger entry. A rule is only ever added or lifted."""
    rule = Rule.objects.filter(key=key).first()
    if rule and state is None:
        log("rule removed", by=by, **rule_as_json(rule))
        rule.delete()
    elif state and rule is None:
        until, made_at = state["until"] and date.fromisoformat(state["until"]), datetime.fromisoformat(state["made_at"])
        fields = {name: state[name] for name in RULE_FIELDS} | {"www_is_narrower": "www_is_narrower" in state}
        rule = Rule.objects.create(key=key, until=until, made_at=made_at, **fields)
        log("rule added", by=by, **rule_as_json(rule))
    return True
