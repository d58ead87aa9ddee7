from django import forms
from django.utils.translation import gettext_lazy as _

from ingest.collect.survey.harvester import DEFAULT_COLLECTION
from portal.common.fields import LongText


class HarvestForm(forms.Form):
    domains = LongText(label=_("Domains"), required=False, help_text=_("One on each line, such as example.si."))
    file = forms.FileField(label=_("Or a text or CSV file of them"), required=False)
    collection = forms.CharField(
        label=_("Collection"), initial=DEFAULT_COLLECTION, help_text=_("A new or an existing one.")
    )
    unpublished = forms.BooleanField(label=_("Keep it from the public for now"), required=False)
    depth = forms.TypedChoiceField(
        label=_("What to fetch"),
        choices=[(0, _("Only the home page")), (1, _("The home page and its links")), (2, _("Also their links"))],
        coerce=int,
        initial=1,
        widget=forms.RadioSelect,
    )
