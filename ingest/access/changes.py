"""What differs between two policies, so that derived data is renewed only where a change of the rules reaches."""

from collections import defaultdict
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from ingest.access.policy import Policy
from ingest.access.restriction_set import RestrictionSet
from ingest.access.restrictions import RuleTarget

PolicyState = dict[str, Any]
"""What a policy closes, as JSON. `{}` closes nothing."""


@dataclass(frozen=True, slots=True)
class PolicyChange:
    """Captures and external items whose access may have changed: those in `where`, from `start` and before `end`."""

    where: RuleTarget
    closes: bool
    """False if the change can only open them."""
    start: datetime | None = None
    end: datetime | None = None


def policy_state(policy: Policy) -> PolicyState:
    """Return what `changes_between` needs to know of a policy, to be stored beside data that is derived under it."""
    return policy.all_restrictions.derived(_restrictions_state) | {"unpublished": sorted(policy.unpublished)}


def changes_between(before: PolicyState, after: PolicyState) -> list[PolicyChange]:
    """Return places that hold all captures and items that are listed, or readable, under only one of two policies."""
    withdrawn = set(after.get("unpublished", ()))
    collections = sorted(withdrawn ^ set(before.get("unpublished", ())))
    changes = [PolicyChange(RuleTarget((0, 0), collection_id=pk), pk in withdrawn) for pk in collections]
    old, new = _starts(before), _starts(after)
    for entry in old | new:
        effect, values = entry
        if entry not in old or entry not in new:
            closes = (entry in new) != (effect == "allow")
            changes.append(PolicyChange(RuleTarget(*values), closes, _time(old.get(entry) or new.get(entry))))
        elif old[entry] != new[entry]:
            start, end = map(_time, sorted([old[entry], new[entry]]))
            changes.append(PolicyChange(RuleTarget(*values), new[entry] < old[entry], start, end))
    return list(dict.fromkeys(changes))


def _restrictions_state(restrictions: RestrictionSet) -> PolicyState:
    closing = [
        [
            "withhold" if restriction.decision.listed else "unlist",
            _values(restriction.where),
            restriction.since.isoformat() if restriction.since else "",
        ]
        for restriction in restrictions
    ]
    return {"rules": [*closing, *(["allow", _values(where), ""] for where in restrictions.exceptions)]}


def _values(target: RuleTarget) -> list[Any]:
    values = (getattr(target, field.name) for field in fields(target) if field.compare)
    return [list(value) if isinstance(value, tuple) else value for value in values]


def _starts(state: PolicyState) -> dict[tuple[str, tuple[Any, ...]], str]:
    """Map each effect and target to the earliest capture time that it covers, which is "" if it covers all."""
    starts = defaultdict(list)
    for effect, values, since in state.get("rules", ()):
        starts[effect, tuple(tuple(value) if isinstance(value, list) else value for value in values)].append(since)
    return {entry: min(times) for entry, times in starts.items()}


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
