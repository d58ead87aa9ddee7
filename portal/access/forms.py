"""The forms for access rules and readers' reports."""

from django import forms
from django.utils.translation import gettext_lazy as _

from ingest.access.rules import MAX_REASON
from ingest.archive.models import Rule
from portal.access.models import Report
from portal.access.reports import MAX_MESSAGE
from portal.accounts.users import ROLE_NAMES
from portal.common.fields import DayField, LongText

EFFECTS = [
    (Rule.Effect.BLOCK, _("Block: readers see only the reason")),
    (Rule.Effect.HIDE, _("Hide: as if it had never been captured")),
    (Rule.Effect.EMBARGO, _("Embargo: closed until a day or an age")),
    (Rule.Effect.RECORD_ONLY, _("Record only: listed, but its content is closed")),
    (Rule.Effect.ON_SITE, _("Reading room: listed, and open by network or role")),
    (Rule.Effect.ALLOW, _("Allow: an exception to a wider rule")),
]


class RuleForm(forms.Form):
    """A new access rule. The fields are the arguments of `add_rule`, which validates their combination."""

    scope = forms.ChoiceField(label=_("The rule covers"), choices=Rule.Scope.choices, initial=Rule.Scope.URL)
    target = forms.CharField(
        label=_("Which"), help_text=_("An address, a domain, a collection's name or a capture's id.")
    )
    effect = forms.ChoiceField(label=_("Effect"), choices=EFFECTS, widget=forms.RadioSelect)
    until = DayField(label=_("Opens on"), required=False)
    age_days = forms.IntegerField(label=_("Or at this age, in days"), required=False)
    networks = forms.CharField(
        label=_("Networks"), required=False, max_length=5_000, help_text=_("Such as 192.0.2.0/24, 2001:db8::/32")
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


class OutcomeForm(forms.Form):
    outcome = forms.CharField(required=False, max_length=MAX_MESSAGE)
