from django import forms
from django.utils.translation import gettext_lazy as _

from ingest.archive.collections import DEFAULT_COLLECTION, MAX_NAME
from ingest.pipeline.intake import IngestOptions


class IngestOptionsForm(forms.Form):
    collection = forms.CharField(
        label=_("Collection"), max_length=MAX_NAME, initial=DEFAULT_COLLECTION, help_text=_("A new name makes one.")
    )
    unpublished = forms.BooleanField(
        label=_("Keep a new collection from the public until it is released"), required=False
    )

    def ingest_options(self) -> IngestOptions:
        data = self.cleaned_data
        return IngestOptions(data["collection"], data.get("in_place", False), data["unpublished"])


class UploadForm(IngestOptionsForm):
    file = forms.FileField(label=_("A WARC, ARC or WACZ file"))
    field_order = ["file"]


class FolderForm(IngestOptionsForm):
    path = forms.CharField(label=_("A folder on the server"), max_length=1000, help_text=_("Such as /srv/crawls."))
    in_place = forms.BooleanField(label=_("Leave the files where they are, and copy nothing"), required=False)
    field_order = ["path"]
