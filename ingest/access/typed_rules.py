"""Reading a rule as a person typed it. Each term either holds or is refused."""

from datetime import date
from ipaddress import ip_network

from django.utils.translation import gettext as _

from ingest.access.restrictions import FOLDED_WWW, has_ended
from ingest.archive.collections import existing_collection
from ingest.archive.models import Capture, Rule
from ingest.exceptions import Refusal
from ingest.warc.urls import host_of, typed_url

MAX_REASON = 2_000
MAX_NETWORKS = 5_000
MAX_AGE_DAYS = 73_000
READING_ROOM_ROLES = ("reader", "librarian", "administrator")


class WrongTerm(Refusal):
    """A refusal that names the part of the rule at fault, so that a form can show it there."""

    def __init__(self, term: str, message: str) -> None:
        super().__init__(message)
        self.term = term


def typed_rule(
    scope: str,
    target: str,
    effect: str,
    *,
    reason: str = "",
    until: date | None = None,
    age_days: int | None = None,
    networks: str = "",
    role: str = "",
) -> Rule:
    """Validate a rule, and return it unsaved."""
    if scope not in Rule.Scope.values:
        raise WrongTerm("scope", _("A rule names one of: %(scopes)s.") % {"scopes": ", ".join(Rule.Scope.values)})
    if effect not in Rule.Effect.values:
        message = _("A rule's effect is one of: %(effects)s.")
        raise WrongTerm("effect", message % {"effects": ", ".join(Rule.Effect.values)})
    rule = Rule(scope=scope, effect=effect, reason=reason.strip(), until=until, age_days=age_days)
    try:
        rule.target = _target(scope, target.strip())
    except Refusal as refusal:
        raise WrongTerm("target", str(refusal)) from None
    rule.networks, rule.role = _networks(networks), role.strip().lower()
    rule.www_is_narrower = (scope, effect) == ("domain", "allow") and bool(FOLDED_WWW.match(rule.target))
    _check_reason(rule)
    _check_period(rule)
    _check_viewers(rule)
    return rule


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


def _check_reason(rule: Rule) -> None:
    if len(rule.reason) > MAX_REASON:
        raise WrongTerm("reason", _("A reason can have at most %(limit)d characters.") % {"limit": MAX_REASON})
    if rule.effect == Rule.Effect.BLOCK and not rule.reason:
        raise WrongTerm("reason", _("A block needs a reason, which readers will see."))


def _check_period(rule: Rule) -> None:
    is_embargo = rule.effect == Rule.Effect.EMBARGO
    if rule.until and not (is_embargo or rule.effect == Rule.Effect.ALLOW):
        raise WrongTerm("until", _("Only an embargo or an exception ends on a day."))
    if rule.age_days is not None and not is_embargo:
        raise WrongTerm("age_days", _("Only an embargo goes by a capture's age."))
    if is_embargo and (rule.until is None) == (rule.age_days is None):
        raise WrongTerm("until", _("An embargo needs either the day on which it ends or an age in days."))
    if has_ended(rule):
        raise WrongTerm("until", _("The rule would already be over."))
    if rule.age_days is not None and not 0 < rule.age_days <= MAX_AGE_DAYS:
        raise WrongTerm("age_days", _("An embargo's age is from 1 to %(limit)d days.") % {"limit": MAX_AGE_DAYS})


def _check_viewers(rule: Rule) -> None:
    if (rule.networks or rule.role) and rule.effect not in (Rule.Effect.ON_SITE, Rule.Effect.ALLOW):
        message = _("Only a reading room or an exception can name networks or a role.")
        raise WrongTerm("networks" if rule.networks else "role", message)
    if rule.role not in (*READING_ROOM_ROLES, ""):
        raise WrongTerm("role", _("A role is one of: %(roles)s.") % {"roles": ", ".join(READING_ROOM_ROLES)})
    if rule.effect == Rule.Effect.ON_SITE and not (rule.networks or rule.role):
        message = _("A reading room needs its networks, or a role: reader, librarian or administrator.")
        raise WrongTerm("networks", message)


def _networks(text: str) -> str:
    if len(text) > MAX_NETWORKS:
        raise WrongTerm("networks", _("The networks can have at most %(limit)d characters.") % {"limit": MAX_NETWORKS})
    networks = []
    # Separators alone are refused, because an exception without networks is open to all.
    for part in text.replace(",", " ").replace(";", " ").split() or text.split():
        try:
            networks.append(str(ip_network(part, strict=False)))
        except ValueError:
            message = _("“%(text)s” is not a network such as 192.0.2.0/24.")
            raise WrongTerm("networks", message % {"text": part[:100]}) from None
    return ",".join(networks)
