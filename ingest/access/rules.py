"""Adding and lifting access rules."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from ingest.access.coverage import exceptions_inside, rule_target
from ingest.access.rule_entries import write_lifting, write_rule
from ingest.access.typed_rules import typed_rule
from ingest.archive import ledger
from ingest.archive.models import Rule
from ingest.exceptions import Refusal

MAX_RULES = 5_000


@dataclass(frozen=True, slots=True)
class RuleChange:
    rule: Rule
    is_new: bool
    """False if an equal rule was there already."""
    ended: list[Rule]
    """The exceptions that were lifted."""


def add_rule(scope: str, target: str, effect: str, *, by: str = "", **terms: Any) -> Rule:
    """Put a rule in force as a person typed it. `terms` are those of `typed_rule`."""
    return put_in_force(typed_rule(scope, target, effect, **terms), by=by).rule


def put_in_force(rule: Rule, *, keep: Container[int] | None = (), by: str = "") -> RuleChange:
    """Store a rule unless an equal one exists, and lift the exceptions inside it.

    `keep` has the ids of the exceptions that stay. None keeps them all.
    """
    if keep is None and rule.effect == Rule.Effect.ALLOW:
        raise Refusal(_("Only a closing rule ends exceptions, so this one has none to keep."))
    with ledger.locked():
        equal = _equal_rule(rule)
        if equal is None and Rule.objects.count() >= MAX_RULES:
            message = _("There can be at most %(limit)d rules. Join some by prefix or domain.")
            raise Refusal(message % {"limit": MAX_RULES})
        ended = [] if keep is None else [other for other in exceptions_inside(rule) if other.id not in keep]
        write_lifting(ended, by)
        return RuleChange(equal or write_rule(rule, by), equal is None, ended)


def remove_rule(rule: Rule, *, by: str = "") -> None:
    with ledger.locked():
        write_lifting([rule], by)


def _equal_rule(rule: Rule) -> Rule | None:
    """Find a stored rule that says the same, however its address and networks are spelt."""
    terms = {name: getattr(rule, name) for name in ("scope", "effect", "reason", "until", "age_days", "role")}
    target, networks = rule_target(rule), set(rule.networks.split(","))
    alike = (other for other in Rule.objects.filter(**terms) if set(other.networks.split(",")) == networks)
    return next((other for other in alike if rule_target(other) == target), None)
