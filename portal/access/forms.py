"""The forms for access rules and readers' reports."""

import hashlib
from contextlib import suppress
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from ingest.access.coverage import covered_captures, exceptions_inside, rule_target
from ingest.access.exposure import identical_captures
from ingest.access.typed_rules import MAX_NETWORKS, MAX_REASON, WrongTerm, typed_rule
from ingest.archive.models import Capture, Rule
from portal.access.models import Report
from portal.access.reports import MAX_MESSAGE
from portal.access.targets import original_target
from portal.accounts.users import ROLE_NAMES
from portal.common.edit_forms import EditForm
from portal.common.fields import DayField, LongText

MAX_OFFERED = 200
TERMS = ("reason", "until", "age_days", "networks", "role")
EFFECTS = [
    (Rule.Effect.BLOCK, _("Block: readers see only the reason")),
    (Rule.Effect.HIDE, _("Hide: as if it had never been captured")),
    (Rule.Effect.EMBARGO, _("Embargo: closed until a day or an age")),
    (Rule.Effect.RECORD_ONLY, _("Record only: listed, but its content is closed")),
    (Rule.Effect.ON_SITE, _("Reading room: listed, and open by network or role")),
    (Rule.Effect.ALLOW, _("Allow: an exception to a wider rule")),
]


class RuleForm(forms.Form):
    """A new access rule. It is ready only when the person has seen the choices that go with its target."""

    scope = forms.ChoiceField(label=_("The rule covers"), choices=Rule.Scope.choices, initial=Rule.Scope.URL)
    target = forms.CharField(
        label=_("Which"), help_text=_("An address, a domain, a collection's name or a capture's id.")
    )
    effect = forms.ChoiceField(label=_("Effect"), choices=EFFECTS, widget=forms.RadioSelect)
    until = DayField(label=_("Ends on"), required=False)
    age_days = forms.IntegerField(label=_("Or at this age, in days"), required=False)
    networks = forms.CharField(
        label=_("Networks"), required=False, max_length=MAX_NETWORKS, help_text=_("Such as 192.0.2.0/24, 2001:db8::/32")
    )
    role = forms.ChoiceField(
        label=_("Or anywhere, from this role up"),
        required=False,
        choices=[("", "–"), *((role.name.lower(), name) for role, name in ROLE_NAMES.items())],
    )
    reason = LongText(
        label=_("Reason"),
        required=False,
        max_length=MAX_REASON,
        help_text=_("Readers see it, unless the rule hides. A block must have one."),
    )
    keep = forms.Field(
        label=_("Keep these exceptions open"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("They lie inside the new rule. Those that you leave unticked end."),
    )
    identical = forms.Field(
        label=_("Close these identical captures too"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("They have the same content. Each gets a rule of its own."),
    )
    offered = forms.CharField(required=False, widget=forms.HiddenInput)
    """A hash of the choices that the person saw."""

    def __init__(self, data: Any, *, initial: dict[str, Any]) -> None:
        super().__init__(data and data.copy(), initial=initial)
        self.rule, self.is_ready = Rule(), False
        self.exceptions: list[Rule] = []
        self.captures: list[Capture] = []
        if not self.is_bound:
            self.initial.update(self._offer(initial.get("scope", ""), initial.get("target", ""), Rule.Effect.HIDE))
            return
        sent: Any = self.data
        fresh = self._offer(sent.get("scope", ""), sent.get("target", ""), sent.get("effect", ""))
        has_choices = self.exceptions or self.captures or "keep" in sent or "identical" in sent
        self.is_ready = not has_choices or sent.get("offered") == fresh["offered"]
        if not self.is_ready:
            sent["offered"] = fresh["offered"]
            sent.setlist("identical", fresh["identical"])

    @property
    def kept_ids(self) -> set[int]:
        return {rule.id for rule in self.exceptions if str(rule.id) in self.cleaned_data["keep"]}

    @property
    def identical_ids(self) -> list[str]:
        return [capture.id for capture in self.captures if capture.id in self.cleaned_data["identical"]]

    @property
    def terms(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in TERMS}

    def clean(self) -> None:
        if self.errors:
            return
        scope, target, effect = (self.cleaned_data[name] for name in ("scope", "target", "effect"))
        try:
            self.rule = typed_rule(scope, original_target(scope, target), effect, **self.terms)
        except WrongTerm as wrong:
            self.add_error(wrong.term, str(wrong))

    def _offer(self, scope: str, target: str, effect: str) -> dict[str, Any]:
        """Find the choices for closing a target, and return the first values of their fields."""
        # `clean` tells of a wrong target.
        with suppress(WrongTerm):
            if effect != Rule.Effect.ALLOW and "\0" not in target:
                rule = typed_rule(scope, original_target(scope, target), Rule.Effect.HIDE)
                self.exceptions = exceptions_inside(rule)
                if scope in (Rule.Scope.CAPTURE, Rule.Scope.URL):
                    identical = identical_captures(covered_captures(rule_target(rule)))
                    self.captures = list(identical.order_by("url", "time", "id")[:MAX_OFFERED])
        keep = [(rule.id, f"{rule.target[:200]} ({rule.get_scope_display()})") for rule in self.exceptions]
        same = [(capture.id, f"{capture.url[:200]} · {capture.time:%Y-%m-%d %H:%M} UTC") for capture in self.captures]
        self.fields["keep"].widget.choices, self.fields["identical"].widget.choices = keep, same
        ids = [capture.id for capture in self.captures]
        shown = repr(([rule.id for rule in self.exceptions], ids))
        return {"offered": hashlib.sha256(shown.encode()).hexdigest()[:16], "identical": ids}


class ReportForm(forms.Form):
    kind = forms.ChoiceField(label=_("What is wrong?"), choices=Report.Kind.choices, widget=forms.RadioSelect)
    message = LongText(label=_("Tell us more"), max_length=MAX_MESSAGE)
    email = forms.EmailField(
        label=_("Your e-mail address (optional)"),
        required=False,
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email"}),
        help_text=_("Only for our answer. It is erased when the report is closed."),
    )


class OutcomeForm(EditForm):
    outcome = forms.CharField(label=_("What was done"), required=False, max_length=MAX_MESSAGE)
