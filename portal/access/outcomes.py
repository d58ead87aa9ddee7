"""What a new rule did, as the form, the command and the API all tell it."""

from dataclasses import asdict, dataclass
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ingest.access.coverage import count_covered, covered_captures, has_wider_rule, rule_target
from ingest.access.exposure import StillPublic, still_public
from ingest.access.rule_entries import rule_as_json
from ingest.access.rules import RuleChange
from ingest.archive.models import Rule

MAX_NAMED = 10


@dataclass(frozen=True, slots=True)
class RuleOutcome:
    change: RuleChange
    captures: int
    still_public: StillPublic | None
    """None for an exception, which closes nothing."""

    @classmethod
    def of(cls, change: RuleChange) -> "RuleOutcome":
        rule = change.rule
        exposed = None if rule.effect == Rule.Effect.ALLOW else still_public(covered_captures(rule_target(rule)))
        return cls(change, count_covered(rule), exposed)

    def as_json(self) -> dict[str, Any]:
        return {
            "is_new": self.change.is_new,
            "captures": self.captures,
            "ended": [rule_as_json(rule) | {"made_at": rule.made_at.isoformat()} for rule in self.change.ended],
            "still_public": asdict(self.still_public) if self.still_public else None,
            "warnings": self.warnings,
        }

    @property
    def confirmation(self) -> str:
        """The good news. There is none if the rule covers nothing."""
        message = ngettext(
            "The rule for %(target)s is in force, and covers %(count)d capture.",
            "The rule for %(target)s is in force, and covers %(count)d captures.",
            self.captures,
        )
        return message % {"target": self.change.rule.target[:200], "count": self.captures} if self.captures else ""

    @property
    def warnings(self) -> list[str]:
        rule, ended, warnings = self.change.rule, self.change.ended, []
        if not self.captures:
            message = _(
                "The rule is saved, but covers no capture. Check the spelling of %(target)s. "
                "If it is right, the rule will hold for later captures."
            )
            warnings.append(message % {"target": rule.target[:200]})
        if not self.change.is_new:
            warnings.append(_("An equal rule was there already, so no second one was made."))
        if rule.effect == Rule.Effect.ALLOW and not has_wider_rule(rule):
            warnings.append(_("No wider rule closes this, so the exception changes nothing for now."))
        if ended:
            named = ", ".join(other.target[:100] for other in ended[:MAX_NAMED]) + ("…" if ended[MAX_NAMED:] else "")
            warnings.append(_("Exceptions ended (%(count)d): %(targets)s") % {"count": len(ended), "targets": named})
        if self.still_public and self.still_public.captures:
            warnings.append(self.still_public.notice)
        return warnings
