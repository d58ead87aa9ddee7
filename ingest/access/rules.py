"""Adding and lifting access rules, as people type them."""

from datetime import date
from ipaddress import ip_network

from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access.rule_entries import write_lifting, write_rule
from ingest.archive import ledger
from ingest.archive.collections import existing_collection
from ingest.archive.models import Capture, Rule
from ingest.exceptions import Refusal
from ingest.warc.urls import host_of, typed_url

MAX_RULES = 5_000
MAX_REASON = 2_000
MAX_AGE_DAYS = 73_000
READING_ROOM_ROLES = ("reader", "librarian", "administrator")


def add_rule(
    scope: str,
    target: str,
    effect: str,
    *,
    reason: str = "",
    until: date | None = None,
    age_days: int | None = None,
    networks: str = "",
    role: str = "",
    by: str = "",
) -> Rule:
    """Validate, store and log a rule as a person typed it. Fields that its effect does not use are dropped."""
    if scope not in Rule.Scope.values:
        raise Refusal(_("A rule names one of: %(scopes)s.") % {"scopes": ", ".join(Rule.Scope.values)})
    if effect not in Rule.Effect.values:
        raise Refusal(_("A rule's effect is one of: %(effects)s.") % {"effects": ", ".join(Rule.Effect.values)})
    if len(reason) > MAX_REASON:
        raise Refusal(_("A reason can have at most %(limit)d characters.") % {"limit": MAX_REASON})
    if Rule.objects.count() >= MAX_RULES:
        raise Refusal(_("There can be at most %(limit)d rules. Join some by prefix or domain.") % {"limit": MAX_RULES})
    rule = Rule(scope=scope, target=_target(scope, target.strip()), effect=effect, reason=reason.strip())
    if effect == Rule.Effect.BLOCK and not rule.reason:
        raise Refusal(_("A block needs a reason, which readers will see."))
    if effect == Rule.Effect.EMBARGO:
        _check_embargo(until, age_days)
        rule.until, rule.age_days = until, age_days
    if effect == Rule.Effect.ON_SITE:
        rule.networks, rule.role = _networks(networks), role.strip().lower()
        if rule.role not in (*READING_ROOM_ROLES, "") or not (rule.networks or rule.role):
            raise Refusal(_("A reading room needs its networks, or a role: reader, librarian or administrator."))
    with ledger.locked():
        return write_rule(rule, by)


def remove_rule(rule: Rule, *, by: str = "") -> None:
    with ledger.locked():
        write_lifting([rule], by)


def _target(scope: str, text: str) -> str:
    if scope == Rule.Scope.COLLECTION:
        return existing_collection(text).name
    if scope == Rule.Scope.CAPTURE:
        if not Capture.objects.filter(id=text.lower()).exists():
            raise Refusal(_("No capture has the id “%(id)s”.") % {"id": text[:100]})
        return text.lower()
    if scope == Rule.Scope.DOMAIN:
        return host_of(typed_url(text.lstrip("*.")))
    return typed_url(text.removesuffix("*") if scope == Rule.Scope.PREFIX else text)


def _check_embargo(until: date | None, age_days: int | None) -> None:
    if (until is None) == (age_days is None):
        raise Refusal(_("An embargo needs either the day on which it ends or an age in days."))
    if until and until <= timezone.now().date():
        raise Refusal(_("The embargo would already be over."))
    if age_days is not None and not 0 < age_days <= MAX_AGE_DAYS:
        raise Refusal(_("An embargo's age is from 1 to %(limit)d days.") % {"limit": MAX_AGE_DAYS})


def _networks(text: str) -> str:
    networks = []
    for part in text.replace(",", " ").replace(";", " ").split():
        try:
            networks.append(str(ip_network(part, strict=False)))
        except ValueError:
            raise Refusal(_("“%(text)s” is not a network such as 192.0.2.0/24.") % {"text": part[:100]}) from None
    return ",".join(networks)
