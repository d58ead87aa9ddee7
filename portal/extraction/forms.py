from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from ingest.describe.extraction.mappings import paths_of, read_mapping
from ingest.describe.extraction.templates import LocationFormat
from ingest.metadata.mappings import ElementMapping
from ingest.metadata.statements import Element
from portal.common.edit_forms import EditForm
from portal.common.error_responses import refusals_in_form
from portal.extraction.models import INTERVALS

CODE_ATTRS = {"spellcheck": "false", "autocapitalize": "off", "autocomplete": "off", "class": "mono"}


class TemplateForm(forms.Form):
    source = forms.CharField(
        label=_("Template"), strip=False, widget=forms.Textarea(CODE_ATTRS | {"rows": 24, "wrap": "off"})
    )
    address = forms.CharField(
        label=_("Preview on one address"),
        required=False,
        help_text=_("Leave it empty to see pages from all that the template matches."),
    )
    revision = forms.IntegerField(required=False, widget=forms.HiddenInput)


class StatementForm(forms.Form):
    use_required_attribute = False  # These fields share the editor's <form>, and are usually left empty.

    property = forms.CharField(
        label=_("Property"),
        help_text=_("A URI, or a name such as dc:creator or schema:price."),
        widget=forms.TextInput(CODE_ATTRS | {"list": "properties"}),
    )
    label = forms.CharField(label=_("Label"), required=False, max_length=200)
    format = forms.ChoiceField(
        label=_("Found by"),
        choices=[
            (LocationFormat.CSS, "CSS"),
            (LocationFormat.XPATH, "XPath"),
            (LocationFormat.JSON_LD, "JSON-LD"),
            (LocationFormat.MICRODATA, "Microdata"),
            (LocationFormat.RDFA, "RDFa"),
            (LocationFormat.MICROFORMATS, "Microformats"),
            (LocationFormat.META, _("meta tag")),
        ],
    )
    kind = forms.ChoiceField(
        label=_("Read as"),
        required=False,
        choices=[("", _("text")), ("date", _("date")), ("number", _("number")), ("money", _("money")), ("uri", "URI")],
    )
    path = forms.CharField(
        label=_("Location"),
        help_text=_("Such as .byline a, //article/h1 or author/name."),
        widget=forms.TextInput(CODE_ATTRS),
    )


class MappingsForm(EditForm):
    """One vocabulary's mappings: for each Dublin Core element, the properties mapped to it."""

    def __init__(self, data: QueryDict | None, vocabulary: str, stored: Sequence[ElementMapping]) -> None:
        super().__init__(data, current={element.value: paths_of(stored, vocabulary, element) for element in Element})
        self.vocabulary, self.stored = vocabulary, stored
        for element in Element:
            widget = forms.TextInput(CODE_ATTRS)
            self.fields[element.value] = forms.CharField(label=element.label, required=False, widget=widget)

    def clean(self) -> dict[str, Any]:
        for element in set(Element.values) & set(self.cleaned_data):
            with refusals_in_form(self, element):
                paths = self.cleaned_data[element].replace(",", " ").split()
                self.cleaned_data[element] = [read_mapping(self.vocabulary, path, element) for path in paths]
        return self.cleaned_data

    def edited(self) -> list[ElementMapping]:
        """Return the mappings of all vocabularies, with the changes made here."""
        changes = self.changes
        kept = [row for row in self.stored if row.vocabulary != self.vocabulary or row.element not in changes]
        return [*kept, *(mapping for mappings in changes.values() for mapping in mappings)]


class ScheduleForm(forms.Form):
    address = forms.CharField(label=_("Address"), widget=forms.TextInput({"inputmode": "url"}))
    hours = forms.TypedChoiceField(label=_("How often"), coerce=int, initial=24, choices=INTERVALS)
