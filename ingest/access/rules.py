"""Adding and removing access rules. Each has a sidecar, which outlives the database."""

import hashlib
from datetime import UTC, date, datetime
from ipaddress import ip_network
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive import sidecars
from ingest.archive.audit_log import log
from ingest.archive.collections import existing_collection
from ingest.archive.models import Capture, Rule
from ingest.exceptions import Refusal
from ingest.warc.urls import host_of, typed_url

MAX_RULES = 5_000
MAX_REASON = 2_000
MAX_AGE_DAYS = 73_000
READING_ROOM_ROLES = ("reader", "librarian", "administrator")
RULE_FIELDS = ("scope", "target", "effect", "reason", "age_days", "networks", "role")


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
    with sidecars.access_lock():
        _add(rule, by)
    return rule


def remove_rule(rule: Rule, *, by: str = "") -> None:
    with sidecars.access_lock():
        _lift(rule, by)


def recover_rules() -> None:
    """Reconcile rules with their sidecars: add the missing ones, and remove those marked as lifted."""
    with sidecars.access_lock():
        in_database = {_sidecar_path(rule): rule for rule in Rule.objects.all()}
        on_disk = {path: data for path in sidecars.folder("rules").glob("*.json") if (data := sidecars.read(path))}
        for path, rule in in_database.items():
            if path not in on_disk:
                _write_sidecar(rule, lifted=False)
            elif on_disk[path]["lifted"]:
                _lift(rule, "")
        lost = [_from_sidecar(data) for path, data in on_disk.items() if path not in in_database and not data["lifted"]]
        for rule in sorted(lost, key=lambda rule: rule.made_at):
            _add(rule, "")


def rule_as_json(rule: Rule) -> dict[str, object]:
    fields = {name: getattr(rule, name) for name in ("id", *RULE_FIELDS)}
    return fields | {"until": rule.until.isoformat() if rule.until else None}


@transaction.atomic
def _add(rule: Rule, by: str) -> None:
    rule.save()
    log("rule added", by=by, **rule_as_json(rule))
    _write_sidecar(rule, lifted=False)


@transaction.atomic
def _lift(rule: Rule, by: str) -> None:
    log("rule removed", by=by, **rule_as_json(rule))
    rule.delete()
    _write_sidecar(rule, lifted=True)


def _write_sidecar(rule: Rule, *, lifted: bool) -> None:
    sidecars.write(_sidecar_path(rule), rule_as_json(rule) | {"made_at": rule.made_at.isoformat(), "lifted": lifted})


def _from_sidecar(sidecar: sidecars.Sidecar) -> Rule:
    until = sidecar["until"] and date.fromisoformat(sidecar["until"])
    made_at = datetime.fromisoformat(sidecar["made_at"])
    return Rule(until=until, made_at=made_at, **{name: sidecar[name] for name in RULE_FIELDS})


def _sidecar_path(rule: Rule) -> Path:
    """Name the sidecar by the rule's content, because a restored database reuses ids."""
    identity = f"{rule.made_at.astimezone(UTC):%Y%m%d%H%M%S%f} {rule.scope} {rule.effect} {rule.target}"
    return sidecars.folder("rules") / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.json"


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
