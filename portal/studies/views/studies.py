"""The pages of studies. Each is asked by its address alone, and has its CSV at the same address with `.csv`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.forms import BaseForm
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.formats import date_format

from ingest.exceptions import Refusal, Unavailable
from ingest.warc.urls import site_of, typed_url
from portal.common.downloads import csv_download
from portal.common.error_responses import RateLimitExceeded
from portal.common.permissions import PortalRequest
from portal.studies import charts, forms
from portal.studies.jobs import PendingStudy, outcome_of
from portal.studies.registry import STUDIES, Tabular
from search.studies.changes import changes_of, comparable_captures
from search.studies.corpus import Corpus
from search.studies.similar_pages import similar_to_document, similar_to_text
from search.studies.sites import related_sites

LONGEST_SHARED_TEXT = 3500
"""Servers refuse a longer address."""
CAPTURES_OFFERED = 500


@dataclass(frozen=True, slots=True)
class StudyPage:
    form: type[forms.StudyForm]
    figures: Callable[[Any, dict[str, Any]], dict[str, Any]]


PAGES = {
    "terms": StudyPage(forms.TermsForm, charts.of_terms),
    "contexts": StudyPage(forms.ContextsForm, charts.of_contexts),
    "compare": StudyPage(forms.CompareForm, charts.of_comparison),
    "trends": StudyPage(forms.TrendsForm, charts.of_trends),
    "clusters": StudyPage(forms.ClustersForm, charts.of_clusters),
    "sites": StudyPage(forms.SitesForm, charts.of_sites),
}


def study(request: PortalRequest, name: str, csv: bool = False) -> HttpResponseBase:
    form = PAGES[name].form(request.GET.dict())
    outcome = _attempt(form, lambda: outcome_of(STUDIES[name], request, **form.arguments()))
    context = {"form": form, "name": name, "scope": request.GET.get("q", request.GET.get("a", ""))}
    if isinstance(outcome, PendingStudy):
        response = render(request, f"studies/{name}.html", context | {"pending": outcome}, status=202)
        response["Refresh"] = "2"
        return response
    return _answer(request, name, outcome, csv, context, lambda: PAGES[name].figures(outcome, form.arguments()))


def similar(request: PortalRequest, id: str, csv: bool = False) -> HttpResponseBase:
    document = get_object_or_404(request.policy.documents(readable=True), id=id)
    result = similar_to_document(document, request.policy)
    return _answer(request, "similar", result, csv, {"document": document}, lambda: charts.of_similar(result))


def pasted(request: PortalRequest, csv: bool = False) -> HttpResponseBase:
    form = forms.PastedForm((request.POST or request.GET).dict())
    result = _attempt(form, lambda: similar_to_text(form.cleaned_data["text"], request.policy))
    context: dict[str, Any] = {"form": form, "name": "text"}
    if result and len(asked := urlencode(form.cleaned_data)) <= LONGEST_SHARED_TEXT:
        context["link"] = f"{reverse('study-text')}?{asked}"
    return _answer(request, "text", result, csv, context, lambda: charts.of_similar(result))


def related(request: PortalRequest, host: str, csv: bool = False) -> HttpResponseBase:
    result = related_sites(Corpus(request.policy), site_of(typed_url(host)))
    return _answer(request, "related", result, csv, {}, lambda: charts.of_related(result))


def changes(request: PortalRequest, csv: bool = False) -> HttpResponseBase:
    form = forms.ChangesForm(request.GET.dict())
    result = _attempt(form, lambda: changes_of(policy=request.policy, **form.cleaned_data))
    context: dict[str, Any] = {"form": form, "name": "changes"}
    if result:
        captures = comparable_captures(result.url, request.policy)
        chosen = captures.filter(id__in=[result.old.capture, result.new.capture])
        offered = sorted({*captures[:CAPTURES_OFFERED], *chosen}, key=lambda one: (one.time, one.id))
        choices = [(one.id, date_format(one.time, r"Y-m-d H:i:s \U\T\C")) for one in offered]
        choosing = forms.ChangesForm({"url": result.url, "old": result.old.capture, "new": result.new.capture})
        choosing.fields["old"].widget.choices = choosing.fields["new"].widget.choices = choices
        context["choosing"] = choosing
    return _answer(request, "changes", result, csv, context, lambda: charts.of_changes(result))


def _attempt(form: BaseForm, work: Callable[[], Any]) -> Any:
    """None when nothing was asked, or the form now says what was wrong."""
    try:
        return work() if form.is_valid() else None
    except (Unavailable, RateLimitExceeded):
        raise
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return None


def _answer(
    request: PortalRequest,
    name: str,
    result: Tabular | None,
    csv: bool,
    context: dict[str, Any],
    shown: Callable[[], dict[str, Any]],
) -> HttpResponseBase:
    if result is None:
        return render(request, f"studies/{name}.html", context, status=400 if context["form"].errors else 200)
    if csv:
        rows = result.table()
        return csv_download(f"{name}.csv", list(map(str, next(rows))), rows)
    return render(request, f"studies/{name}.html", context | {"result": result} | shown())
