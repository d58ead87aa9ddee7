"""The survey's pages and downloads, and the form that starts a harvest."""

from collections.abc import Callable
from functools import wraps

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from ingest.access import Role
from ingest.collect.fetch.address_guard import require_fetching
from ingest.collect.survey.harvester import HarvestLimits, job_arguments, plan_harvest
from ingest.collect.survey.link_graph import as_gexf
from ingest.collect.survey.report import COLUMNS, tree_of
from ingest.jobs.runner import enqueue
from ingest.summaries.visible_counts import VisibleCounts
from ingest.warc.urls import readable_host
from portal.common import charts
from portal.common.downloads import csv_download, download
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import PortalRequest, SignedInRequest, requires
from portal.reading.page_counts import collections_by_size
from portal.survey.forms import HarvestForm
from portal.survey.link_diagram import diagram_of
from portal.survey.reports import ReportPending, link_graph_for, survey_for

TYPES_SHOWN = 8

View = Callable[..., HttpResponseBase]


def waits_for_report(view: View) -> View:
    """While a job makes the view's report, answer with a page that asks again."""

    @wraps(view)
    def waiting(request: PortalRequest, **arguments: str) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except ReportPending as pending:
            context = {"collection": pending.collection, "graph": pending.job.arguments["report"] == "links"}
            response = render(request, "survey/pending.html", context, status=202)
            response["Refresh"] = "5"
            return response

    return waiting


def index(request: PortalRequest) -> HttpResponse:
    amounts = collections_by_size(VisibleCounts(request.policy))
    rows = [(collection, amount) for collection, amount in amounts if not collection.outside]
    return render(request, "survey/index.html", {"page": page_of(request, rows)})


@waits_for_report
def report(request: PortalRequest, name: str) -> HttpResponse:
    collection, survey = survey_for(name, request.policy)
    state, wanted = request.GET.get("state", ""), request.GET.get("q", "").strip().lower()
    domains = [row for row in survey.domains if state in ("", row.verdict.state) and wanted in readable_host(row.name)]
    states = [charts.Point(str(key.label), count, f"?state={key}#domains") for key, count in survey.states.items()]
    context = {
        "collection": collection,
        "survey": survey,
        "size": sum(domain.size for domain in survey.domains),
        "pages": sum(domain.pages for domain in survey.domains),
        "states": charts.bars(_("Domains by state"), states),
        "types": survey.types[:TYPES_SHOWN],
        "rarer_types": survey.types[TYPES_SHOWN:],
        "state": state,
        "wanted": wanted,
        "page": page_of(request, domains),
    }
    return render(request, "survey/report.html", context)


@waits_for_report
def domains_csv(request: PortalRequest, name: str) -> HttpResponseBase:
    domains = survey_for(name, request.policy)[1].domains
    return csv_download(f"{name}-domains.csv", COLUMNS, [domain.as_row() for domain in domains])


@waits_for_report
def domain(request: PortalRequest, name: str, host: str) -> HttpResponse:
    collection, survey = survey_for(name, request.policy)
    found = next((summary for summary in survey.domains if summary.name == host), None)
    if found is None:
        raise Http404
    return render(request, "survey/domain.html", {"collection": collection, "domain": found, "tree": tree_of(found)})


@waits_for_report
def links(request: PortalRequest, name: str) -> HttpResponse:
    collection, graph = link_graph_for(name, request.policy)
    context = {"collection": collection, "graph": graph, "read": graph.pages.total(), "diagram": diagram_of(graph)}
    return render(request, "survey/links.html", context | {"page": page_of(request, graph.rows(), 25)})


@waits_for_report
def links_csv(request: PortalRequest, name: str) -> HttpResponseBase:
    graph = link_graph_for(name, request.policy)[1]
    return csv_download(f"{name}-links.csv", ("source", "target", "pages"), graph.rows())


@waits_for_report
def links_gexf(request: PortalRequest, name: str) -> HttpResponseBase:
    return download(f"{name}.gexf", as_gexf(link_graph_for(name, request.policy)[1], name), "application/gexf+xml")


@requires(Role.LIBRARIAN)
def harvest(request: SignedInRequest) -> HttpResponse:
    form = HarvestForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_in_form(form):
            limits = HarvestLimits(depth=form.cleaned_data["depth"])
            require_fetching()
            planned = plan_harvest(form.seeds.starts, form.chosen_collection(), limits)
            arguments = job_arguments(planned, limits, form.seeds.skipped)
            return redirect("job", enqueue("harvest", owner=request.user, by=request.user.username, **arguments).id)
    if form.errors and request.FILES and not form.has_error("file"):
        form.add_error("file", _("Choose the file again: a browser does not keep it."))
    return render(request, "survey/harvest.html", {"form": form}, status=400 if form.errors else 200)
