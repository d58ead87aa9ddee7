"""The studies' forms. A field missing from the query string takes its initial value, so that short URLs work."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from portal.common.fields import LongText
from search.studies import clusters, comparison, concordance, similar_pages, sites, vocabulary
from search.studies.trends import TrendAxis, TrendStep
from search.studies.vocabulary import Idf, Weight

SCOPE_HINT = _("Any search, such as site:rtvslo.si/sport from:2019. Leave it empty for the whole archive.")


def _choice(label: Any, *choices: tuple[str, Any]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, initial=choices[0][0], required=False)


def _number(label: Any, initial: int | None, minimum: int, maximum: int, hint: Any = "") -> forms.IntegerField:
    return forms.IntegerField(
        label=label, initial=initial, min_value=minimum, max_value=maximum, help_text=hint, required=False
    )


def _idf() -> forms.ChoiceField:
    return _choice(_("Count rarity in"), (Idf.ARCHIVE.value, _("the whole archive")), (Idf.SCOPE.value, _("the scope")))


class StudyForm(forms.Form):
    def __init__(self, params: dict[str, str]) -> None:
        defaults = {name: field.initial for name, field in self.base_fields.items() if field.initial is not None}
        given = {name: value for name, value in params.items() if value.strip()}
        complete = all(name in params for name, field in self.base_fields.items() if field.required)
        super().__init__(defaults | given if complete and params.keys() & self.base_fields else None, initial=given)

    def arguments(self) -> dict[str, Any]:
        return {"scope" if name == "q" else name: value for name, value in self.cleaned_data.items()}


class ScopeForm(StudyForm):
    q = forms.CharField(label=_("Scope"), help_text=SCOPE_HINT, required=False)


class TermsForm(ScopeForm):
    weight = _choice(
        _("Rank by"), (Weight.TFIDF.value, _("distinctiveness (tf-idf)")), (Weight.TF.value, _("frequency (tf)"))
    )
    idf = _idf()
    limit = _number(_("Number of words"), vocabulary.TERMS, 1, vocabulary.MAX_TERMS)


class ContextsForm(ScopeForm):
    word = forms.CharField(label=_("Word"))
    limit = _number(_("Number of pages"), concordance.PAGES, 1, concordance.MAX_PAGES)


class CompareForm(StudyForm):
    a = forms.CharField(label=_("First scope"), help_text=_("A search, such as site:dnevnik.si, or a page's address."))
    b = forms.CharField(label=_("Second scope"))
    c = forms.CharField(label=_("Third scope"), help_text=_("It may stay empty."), required=False)
    limit = _number(_("Leading words of each"), comparison.LEADING, 0, vocabulary.MAX_TERMS, _("0 compares all words."))
    idf = _idf()

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        return {"scopes": [given[name] for name in "abc" if given[name]], "limit": given["limit"], "idf": given["idf"]}


class TrendsForm(ScopeForm):
    words = forms.CharField(label=_("Words"), help_text=_("Up to five words or phrases, with commas between them."))
    by = _choice(_("Count by"), (TrendStep.YEAR.value, _("year")), (TrendStep.MONTH.value, _("month")))
    axis = _choice(
        _("Date"), (TrendAxis.CAPTURED.value, _("when captured")), (TrendAxis.PUBLISHED.value, _("when published"))
    )

    def clean_words(self) -> list[str]:
        return listed_words(self.cleaned_data["words"])


class ClustersForm(ScopeForm):
    clusters = _number(_("Number of themes"), None, 1, clusters.MAX_CLUSTERS, _("Leave it empty to have it chosen."))

    def arguments(self) -> dict[str, Any]:
        return {"scope": self.cleaned_data["q"], "count": self.cleaned_data["clusters"]}


class SitesForm(ScopeForm):
    limit = _number(_("Number of sites"), sites.SITES, 2, sites.MAX_SITES)


class ChangesForm(StudyForm):
    url = forms.CharField(label=_("Address of the page"))
    old = forms.CharField(label=_("Earlier capture"), required=False, widget=forms.Select)
    new = forms.CharField(label=_("Later capture"), required=False, widget=forms.Select)


class PastedForm(StudyForm):
    text = LongText(label=_("Text"), max_length=similar_pages.MAX_PASTED, widget=forms.Textarea({"rows": 7}))


def listed_words(typed: str) -> list[str]:
    return re.split("[,;\n]", typed)
