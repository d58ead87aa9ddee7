from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from ingest.archive.collections import MAX_NAME
from ingest.archive.models import ArchiveFile
from portal.common.collection_fields import CollectionFields, crawl_collections, with_visibility
from portal.common.edit_forms import EditForm

WHERE_IT_IS = "+known"


class UploadForm(CollectionFields):
    file = forms.FileField(label=_("A WARC, ARC or WACZ file"))
    other_choices = ((WHERE_IT_IS, _("Where it is: this mends a file of the archive")),)
    field_order = ["file"]


class FolderForm(CollectionFields):
    path = forms.CharField(label=_("A folder on the server"), max_length=1000, help_text=_("Such as /srv/crawls."))
    in_place = forms.BooleanField(label=_("Leave the files where they are, and copy nothing"), required=False)
    field_order = ["path"]


class FileCollectionsForm(EditForm):
    collections = forms.MultipleChoiceField(
        label=_("Collections"),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=_("The file is public if any of its collections is."),
    )
    new_collection = forms.CharField(
        label=_("A new, unpublished collection for it"), max_length=MAX_NAME, required=False
    )

    def __init__(self, data: QueryDict | None, file: ArchiveFile) -> None:
        super().__init__(data, current={"collections": [collection.name for collection in file.collections.all()]})
        field: Any = self.fields["collections"]
        field.choices = [(collection.name, with_visibility(collection)) for collection in crawl_collections()]
