from django import forms
from django.utils.translation import gettext_lazy as _

from ingest.collect.survey.seed_lists import MAX_BYTES, SeedList, read_domains
from ingest.exceptions import Refusal
from portal.common.collection_fields import CollectionFields
from portal.common.fields import LongText


class HarvestForm(CollectionFields):
    domains = LongText(label=_("Domains"), required=False, help_text=_("One on each line, such as example.si."))
    file = forms.FileField(label=_("A text or CSV file of domains"), required=False)
    depth = forms.TypedChoiceField(
        label=_("What to fetch"),
        choices=[(0, _("Only the home page")), (1, _("The home page and its links")), (2, _("Also their links"))],
        coerce=int,
        initial=1,
        widget=forms.RadioSelect,
    )
    field_order = ["domains", "file"]

    def clean(self) -> None:
        """Read the typed list and the file. Both count."""
        typed, file = self.cleaned_data.get("domains", ""), self.cleaned_data.get("file")
        lists = {"domains": typed} if typed or not (file or self.has_error("file")) else {}
        self.seeds = SeedList([], [])
        for name, data in (lists | ({"file": file.read(MAX_BYTES + 1)} if file else {})).items():
            try:
                self.seeds += read_domains(data)
            except Refusal as refusal:
                self.add_error(name, str(refusal))
