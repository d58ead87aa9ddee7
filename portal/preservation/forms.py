from django import forms
from django.utils.translation import gettext_lazy as _

from ingest.exceptions import Refusal
from ingest.preservation.purge_orders import MAX_REASON
from ingest.preservation.purge_plans import PurgePlan, captures_named, plan_purge


class PurgeForm(forms.Form):
    targets = forms.CharField(
        label=_("What to purge"),
        help_text=_("One on each line: a capture's address in this archive, or a page's address for all its captures."),
        widget=forms.Textarea(attrs={"rows": 4}),
        max_length=500_000,
    )
    reason = forms.CharField(
        label=_("Reason"), help_text=_("Such as the court and the number of its order. The public sees it."),
        max_length=MAX_REASON,
    )  # fmt: skip

    def clean_targets(self) -> PurgePlan:
        try:
            return plan_purge(captures_named(self.cleaned_data["targets"].splitlines()))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
