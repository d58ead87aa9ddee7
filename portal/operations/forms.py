from django import forms
from django.utils.translation import gettext_lazy as _

from ingest.archive.collections import DEFAULT_COLLECTION, MAX_NAME
from ingest.pipeline.intake import IngestOptions


class IntakeForm(forms.Form):
    collection = forms.CharField(
        label=_("Collection"), max_length=MAX_NAME, initial=DEFAULT_COLLECTION, help_text=_("A new name makes one.")
    )
    unpublished = forms.BooleanField(
        label=_("Keep a new collection from the public until it is released"), required=False
    )

    def intake(self) -> IngestOptions:
        said = self.cleaned_data
        return IngestOptions(said["collection"], said.get("in_place", False), said["unpublished"])


class UploadForm(IntakeForm):
    file = forms.FileField(label=_("A WARC, ARC or WACZ file"))
    field_order = ["file"]


class FolderForm(IntakeForm):
    path = forms.CharField(label=_("A folder on the server"), max_length=1000, help_text=_("Such as /srv/crawls."))
    in_place = forms.BooleanField(label=_("Leave the files where they are, and copy nothing"), required=False)
    field_order = ["path"]
