"""The studies' pages. A study's URL holds all its arguments, and the same path with `.csv` gives its table."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from django.forms import BaseForm
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.formats import date_format

from ingest.access import Policy
from ingest.exceptions import Refusal, Unavailable
from portal.common.downloads import csv_download
from portal.common.error_responses import RateLimitExceeded
from portal.common.permissions import PortalRequest
from portal.studies import charts, forms
from portal.studies.charts import Context
from portal.studies.jobs import PendingStudy, run_study
from portal.studies.registry import STUDIES, Tabular
from search.studies.changes import comparable_captures, diff_captures
from search.studies.corpus import Corpus
from search.studies.similar_pages import Measure, similar_to_document, similar_to_text
from search.studies.sites import RelatedSites, SiteNotHeld, held_site, related_sites

MAX_SHARED_QUERY_LENGTH = 3500
"""Servers refuse a longer address."""
CAPTURES_OFFERED = 500

PAGES: dict[str, tuple[type[forms.StudyForm], Callable[[Any, Context], Context]]] = {
    "terms": (forms.TermsForm, charts.of_terms),
    "contexts": (forms.ContextsForm, charts.of_contexts),
    "compare": (forms.CompareForm, charts.of_comparison),
    "trends": (forms.TrendsForm, charts.of_trends),
    "clusters": (forms.ClustersForm, charts.of_clusters),
    "sites": (forms.SitesForm, charts.of_sites),
}


def study(request: PortalRequest, name: str, csv: bool = False) -> HttpResponseBase:
    form_class, chart_context = PAGES[name]
    form = form_class(request.GET.dict())
    result = _run_if_valid(form, lambda: run_study(STUDIES[name], request, **form.arguments()))
    context = {"form": form, "name": name, "scope": request.GET.get("q", request.GET.get("a", ""))}
    if isinstance(result, PendingStudy):
        response = render(request, f"studies/{name}.html", context | {"pending": result}, status=202)
        response["Refresh"] = "2"
        return response
    return _respond(request, name, result, csv, context, lambda: chart_context(result, form.arguments()))


def similar(request: PortalRequest, id: str, csv: bool = False) -> HttpResponseBase:
    document = get_object_or_404(request.policy.documents(readable=True), id=id)
    result = similar_to_document(document, request.policy, measure=_measure(request))
    return _respond(request, "similar", result, csv, {"document": document}, lambda: charts.of_similar(result))


def _measure(request: PortalRequest) -> Measure | None:
    """The pages go by meaning where they can, unless the reader has asked for words."""
    return Measure.TFIDF if request.GET.get("measure") == Measure.TFIDF else None


def pasted(request: PortalRequest, csv: bool = False) -> HttpResponseBase:
    form = forms.PastedForm((request.POST or request.GET).dict())
    result = _run_if_valid(
        form, lambda: similar_to_text(form.cleaned_data["text"], request.policy, measure=_measure(request))
    )
    context: Context = {"form": form, "name": "text"}
    if result and len(asked := urlencode(form.cleaned_data)) <= MAX_SHARED_QUERY_LENGTH:
        context["link"] = f"{reverse('study-text')}?{asked}"
    return _respond(request, "text", result, csv, context, lambda: charts.of_similar(result))


def related_or_404(host: str, policy: Policy) -> RelatedSites:
    try:
        return related_sites(Corpus(policy), held_site(host, policy))
    except SiteNotHeld:
        raise Http404 from None


def related(request: PortalRequest, host: str, csv: bool = False) -> HttpResponseBase:
    result = related_or_404(host, request.policy)
    return _respond(request, "related", result, csv, {}, lambda: charts.of_related(result))


def changes(request: PortalRequest, csv: bool = False) -> HttpResponseBase:
    form = forms.ChangesForm(request.GET.dict())
    result = _run_if_valid(form, lambda: diff_captures(policy=request.policy, **form.cleaned_data))
    context: Context = {"form": form, "name": "changes"}
    if result:
        captures = comparable_captures(result.url, request.policy)
        chosen = captures.filter(id__in=[result.old.capture, result.new.capture])
        offered = sorted({*captures[:CAPTURES_OFFERED], *chosen}, key=lambda capture: (capture.time, capture.id))
        choices = [(capture.id, date_format(capture.time, r"Y-m-d H:i:s \U\T\C")) for capture in offered]
        choosing = forms.ChangesForm({"url": result.url, "old": result.old.capture, "new": result.new.capture})
        choosing.fields["old"].widget.choices = choosing.fields["new"].widget.choices = choices
        context["choosing"] = choosing
    return _respond(request, "changes", result, csv, context, lambda: charts.of_changes(result))


def _run_if_valid(form: BaseForm, work: Callable[[], Any]) -> Any:
    """Return `work()`, or None if the form is unbound or invalid. A refusal becomes a form error."""
    try:
        return work() if form.is_valid() else None
    except (Unavailable, RateLimitExceeded):
        raise
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return None


def _respond(
    request: PortalRequest, name: str, result: Tabular | None, csv: bool, context: Context, chart: Callable[[], Context]
) -> HttpResponseBase:
    if result is None:
        return render(request, f"studies/{name}.html", context, status=400 if context["form"].errors else 200)
    if csv:
        rows = result.table()
        return csv_download(f"{name}.csv", list(map(str, next(rows))), rows)
    return render(request, f"studies/{name}.html", context | {"result": result} | chart())
