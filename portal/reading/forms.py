from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from ingest.access import Policy
from ingest.archive.models import Document
from portal.common.edit_forms import EditForm
from portal.common.error_responses import refusals_in_form
from portal.common.fields import LongText
from portal.common.labels import collection_title
from portal.templatetags.portal import language_name
from search.query.builder import build_query

LANGUAGES = ("sl", "en", "de", "it", "hr", "sr", "hu", "tr")
MAX_DESCRIPTION = 5_000
ANY = ("", "–")


def _text_field(label: Any, hint: Any = "") -> forms.CharField:
    return forms.CharField(label=label, help_text=hint, required=False)


def _languages() -> list[tuple[str, str]]:
    return [(code, language_name(code)) for code in LANGUAGES]


class AdvancedForm(forms.Form):
    """The advanced search form. Its fields are the arguments of `build_query`."""

    all_words = _text_field(_("All of these words"), _("In any form, with or without č, š and ž."))
    phrase = _text_field(_("This phrase"))
    any_words = _text_field(_("Any of these words"))
    without = _text_field(_("None of these words"))
    title = _text_field(_("Words of the title"))
    creator = _text_field(_("Creator"))
    subject = _text_field(_("Subject"))
    udc = _text_field(_("UDC class"), _("Such as 821.163.6; its subclasses are included."))
    site = _text_field(_("Site"), _("Such as gov.si or rtvslo.si/sport; subdomains are included."))
    start = _text_field(_("Captured from"), _("A year or a day: 2019, 25. 12. 2019"))
    to = _text_field(_("Captured until"))
    published = _text_field(_("Published"), _("A date or a range: 2018, 2018..2019"))
    lang = forms.ChoiceField(label=_("Language"), required=False, choices=lambda: [ANY, *_languages()])
    type = forms.ChoiceField(
        label=_("Type"), required=False, choices=[ANY, *Document.Kind.choices, ("item", _("library item"))]
    )

    def __init__(self, data: Any, policy: Policy, **options: Any) -> None:
        super().__init__(data, **options)
        self.policy, self.query = policy, ""
        collections = policy.collections().order_by("title")
        names = [(collection.name, collection_title(collection.title)) for collection in collections]
        self.fields["collection"] = forms.ChoiceField(label=_("Collection"), required=False, choices=[ANY, *names])

    def clean(self) -> None:
        """Try the query here, so that a refusal stands beside its field and nothing typed is lost."""
        from search.results.planner import plan_for

        if self.errors:
            return
        arguments = {"from" if name == "start" else name: value for name, value in self.cleaned_data.items()}
        self.query = build_query(**arguments)
        if not self.query:
            raise ValidationError(_("Fill in at least one field."))
        for name, (operator, value) in zip(list(self.cleaned_data), arguments.items(), strict=True):
            if value:
                with refusals_in_form(self, name):
                    plan_for(f"x {build_query(**{operator: value})}", self.policy)  # A word, for “none of these”.
        if not self.errors:
            with refusals_in_form(self):
                plan_for(self.query, self.policy)


class CollectionForm(EditForm):
    title = forms.CharField(label=_("Title"), max_length=200)
    description = LongText(label=_("Description"), required=False, max_length=MAX_DESCRIPTION)
    language = forms.ChoiceField(
        label=_("Language"), choices=_languages, help_text=_("Given to new pages that are too short to tell.")
    )
