"""The list of templates and their editor."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.describe.extraction import saved_templates
from ingest.describe.extraction.models import SavedTemplate, StoredExtraction
from ingest.describe.extraction.previews import CANDIDATES, preview
from ingest.describe.extraction.template_parser import read_source
from ingest.describe.extraction.template_writer import starter_template, with_statement
from ingest.describe.extraction.templates import Location, LocationFormat
from ingest.describe.extraction.vocabularies import DC, SCHEMA
from ingest.exceptions import Refusal
from ingest.jobs.models import Job
from ingest.jobs.runner import enqueue
from ingest.metadata.statements import Element
from ingest.warc.urls import typed_url
from portal.common.downloads import download
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires
from portal.extraction.forms import StatementForm, TemplateForm
from portal.replay.paths import replay_path

PROPERTIES = [f"{DC}{element.value}" for element in Element] + [f"{SCHEMA}name", f"{SCHEMA}price"]


@requires(Role.LIBRARIAN)
def templates(request: SignedInRequest) -> HttpResponse:
    page, written = page_of(request, SavedTemplate.objects.order_by("name")), saved_templates.saved_templates()
    extractions = StoredExtraction.objects.filter(
        template__in=[row.name for row in page], document__in=request.policy.documents(readable=True)
    )
    counts = extractions.values("template").annotate(
        pages=Count("document__resource", distinct=True),
        breached=Count("document__resource", distinct=True, filter=Q(breaches__gt=0)),
    )
    by_name = {row["template"]: row for row in counts}
    rows = [(row, written.get(row.name), by_name.get(row.name)) for row in page]
    jobs = Job.objects.filter(kind="redraft", state__in=[Job.State.WAITING, Job.State.RUNNING]).order_by("created_at")
    return render(request, "extraction/templates.html", {"page": page, "rows": rows, "jobs": jobs[:3]})


@requires(Role.LIBRARIAN)
def editor(request: SignedInRequest, name: str = "") -> HttpResponse:
    saved = saved_or_404(name) if name else None
    if request.method != "POST":
        site = request.GET.get("site", "").strip()
        source = saved.source if saved else starter_template(typed_url(site) if site else "")
        form = TemplateForm(initial={"source": source, "revision": saved.revision if saved else 0})
        return _editor_page(request, saved, form, StatementForm())
    typed = request.POST.copy()
    form, statement = TemplateForm(typed), StatementForm(typed if "add" in typed else None)
    if form.is_valid():
        with refusals_in_form(form):
            if "save" in typed:
                try:
                    return _save(request, name, form.cleaned_data)
                except saved_templates.TemplateConflict:
                    typed["revision"] = str(saved_templates.saved_template(name).revision)
                    raise
            if statement.is_valid():
                typed["source"] = _with_added_statement(form.cleaned_data["source"], statement.cleaned_data)
                statement = StatementForm()
    return _editor_page(request, saved, form, statement)


def _save(request: SignedInRequest, name: str, typed: dict[str, Any]) -> HttpResponse:
    name = saved_templates.save_edited(
        typed["source"], name=name, revision=typed["revision"] or 0, by=request.user.username
    )
    return _queue_redraft(request, [name], _("“%s” is saved. Its pages are being redrafted.") % name)


def _with_added_statement(source: str, added: dict[str, Any]) -> str:
    location = Location(LocationFormat(added["format"]), added["path"])
    return with_statement(source, added["property"], location, label=added["label"], kind=added["kind"])


def _editor_page(
    request: SignedInRequest, saved: SavedTemplate | None, form: TemplateForm, statement: StatementForm
) -> HttpResponse:
    context = {"saved": saved, "form": form, "statement": statement, "properties": PROPERTIES}
    previewed = _preview_context(request, form["source"].value() or "", form["address"].value() or "")
    return render(request, "extraction/editor.html", context | previewed, status=400 if form.errors else 200)


@requires(Role.LIBRARIAN)
@require_POST
def preview_part(request: SignedInRequest) -> HttpResponse:
    previewed = _preview_context(request, request.POST.get("source", ""), request.POST.get("address", ""))
    return render(request, "extraction/preview.html", previewed)


def _preview_context(request: SignedInRequest, source: str, address: str) -> dict[str, Any]:
    try:
        previewed = preview(source, request.policy, address.strip())
    except Refusal as refusal:
        return {"fault": str(refusal)}
    trials = [(trial, replay_path(trial.capture)) for trial in previewed.trials]
    return {"preview": previewed, "trials": trials, "most_counted": CANDIDATES}


@requires(Role.LIBRARIAN)
@require_POST
def import_templates(request: SignedInRequest) -> HttpResponse:
    try:
        if not (files := request.FILES.getlist("files")):
            raise Refusal(_("Choose one or more template files."))
        sources = [read_source(file, file.name or "") for file in files]
        names = saved_templates.save_templates(sources, by=request.user.username)
    except Refusal as refusal:
        messages.error(request, _("Nothing was imported. %s") % refusal)
        return redirect("templates")
    return _queue_redraft(request, names, _("Imported: %s. The matching pages are being redrafted.") % ", ".join(names))


@requires(Role.LIBRARIAN)
def export_template(request: SignedInRequest, name: str) -> HttpResponseBase:
    return download(f"{name}.xml", saved_or_404(name).source, "application/xml; charset=utf-8")


@requires(Role.LIBRARIAN)
@require_POST
def remove_template(request: SignedInRequest, name: str) -> HttpResponse:
    saved_templates.remove_template(saved_or_404(name).name, by=request.user.username)
    return _queue_redraft(request, [name], _("“%s” is removed. Its pages are being redrafted.") % name)


def _queue_redraft(request: SignedInRequest, names: list[str], message: str) -> HttpResponse:
    enqueue("redraft", owner=request.user, templates=names)
    messages.success(request, message)
    return redirect("templates")


def saved_or_404(name: str) -> SavedTemplate:
    try:
        return saved_templates.saved_template(name)
    except Refusal as refusal:
        raise Http404(str(refusal)) from None
