"""The list of templates and their editor."""

from collections.abc import Sequence
from difflib import unified_diff
from typing import Any

from django.contrib import messages
from django.db.models import Count, Exists, OuterRef, Q
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.characters import storable
from ingest.describe.extraction import saved_templates
from ingest.describe.extraction.models import SavedTemplate, StoredExtraction
from ingest.describe.extraction.previews import CANDIDATES, preview
from ingest.describe.extraction.template_parser import read_source, template_text
from ingest.describe.extraction.template_writer import starter_template, with_statement
from ingest.describe.extraction.templates import Location, LocationFormat
from ingest.describe.extraction.vocabularies import DC, SCHEMA
from ingest.exceptions import Refusal
from ingest.jobs.models import Job
from ingest.jobs.runner import enqueue
from ingest.metadata.statements import Element
from ingest.warc.urls import typed_url
from portal.common.downloads import download
from portal.common.error_responses import refusals_as_messages, refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires
from portal.extraction.forms import StatementForm, TemplateForm
from portal.replay.paths import replay_path

PROPERTIES = [f"{DC}{element.value}" for element in Element] + [f"{SCHEMA}name", f"{SCHEMA}price"]


@requires(Role.LIBRARIAN)
def templates(request: SignedInRequest) -> HttpResponse:
    return _list_page(request)


def _list_page(request: SignedInRequest, **faults: str) -> HttpResponse:
    page, written = page_of(request, SavedTemplate.objects.order_by("name")), saved_templates.saved_templates()
    is_readable = Exists(request.policy.documents(readable=True).filter(id=OuterRef("document")))
    extractions = StoredExtraction.objects.filter(is_readable, template__in=[row.name for row in page])
    counts = extractions.values("template").annotate(
        pages=Count("document__resource", distinct=True),
        breached=Count("document__resource", distinct=True, filter=Q(breaches__gt=0)),
    )
    by_name = {row["template"]: row for row in counts}
    rows = [(row, written.get(row.name), by_name.get(row.name)) for row in page]
    jobs = Job.objects.filter(kind="redraft", state__in=[Job.State.WAITING, Job.State.RUNNING]).order_by("created_at")
    context = {"page": page, "rows": rows, "jobs": jobs[:3]} | faults
    return render(request, "extraction/templates.html", context, status=400 if faults else 200)


@requires(Role.LIBRARIAN)
def editor(request: SignedInRequest, name: str = "") -> HttpResponse:
    if request.method != "POST":
        return _open_editor(request, saved_or_404(name) if name else None)
    # A template that has gone meanwhile is no reason to lose what was typed.
    saved, typed = SavedTemplate.objects.filter(name=storable(name)).first(), request.POST.copy()
    is_begun = any(typed.get(field, "").strip() for field in ("property", "label", "path"))
    is_adding = "add" in typed or ("save" in typed and is_begun)
    form, statement = TemplateForm(typed), StatementForm(typed if is_adding else None, initial=typed.dict())
    if form.is_valid() and (statement.is_valid() or not is_adding):
        with refusals_in_form(form, "source"):
            if is_adding:
                typed["source"] = _with_added_statement(str(typed["source"]), statement.cleaned_data)
                statement = StatementForm()
            try:
                if "save" in typed:
                    return _save(request, storable(name), str(typed["source"]), form.cleaned_data["revision"] or 0)
            except saved_templates.TemplateConflict as conflict:
                typed["revision"] = str(conflict.clashes[0][0].revision if conflict.clashes else 0)
                form.add_error(None, str(conflict))
                return _editor_page(request, saved, form, statement, conflict.clashes)
    return _editor_page(request, saved, form, statement)


def _open_editor(request: SignedInRequest, saved: SavedTemplate | None) -> HttpResponse:
    site = storable(request.GET.get("site", "").strip())
    try:
        source = saved.source if saved else starter_template(typed_url(site) if site else "")
    except Refusal as refusal:
        return _list_page(request, site=site, site_fault=str(refusal))
    form = TemplateForm(initial={"source": source, "revision": saved.revision if saved else 0})
    return _editor_page(request, saved, form, StatementForm())


def _save(request: SignedInRequest, name: str, source: str, revision: int) -> HttpResponse:
    new_name = saved_templates.save_edited(source, name=name, revision=revision, by=request.user.username)
    if revision and new_name != name:
        message = _("“%(former)s” is now called “%(name)s”. Its pages are being redrafted.")
        return _queue_redraft(request, [new_name, name], message % {"former": name, "name": new_name})
    return _queue_redraft(request, [new_name], _("“%s” is saved. Its pages are being redrafted.") % new_name)


def _with_added_statement(source: str, added: dict[str, Any]) -> str:
    location = Location(LocationFormat(added["format"]), added["path"])
    return with_statement(source, added["property"], location, label=added["label"], kind=added["kind"])


def _editor_page(
    request: SignedInRequest,
    saved: SavedTemplate | None,
    form: TemplateForm,
    statement: StatementForm,
    clashes: Sequence[tuple[SavedTemplate, str]] = (),
) -> HttpResponse:
    context: dict[str, Any] = {"saved": saved, "form": form, "statement": statement, "properties": PROPERTIES}
    context["clashes"] = _compared(clashes)
    previewed = _preview_context(request, form["source"].value() or "", form["address"].value() or "")
    return render(
        request, "extraction/editor.html", context | previewed, status=400 if form.errors or statement.errors else 200
    )


def _compared(clashes: Sequence[tuple[SavedTemplate, str]]) -> list[tuple[SavedTemplate, str, list[str]]]:
    """Add to each stored template and its rival text the lines in which they differ."""
    return [
        (row, text, list(unified_diff(row.source.splitlines(), text.splitlines(), n=1, lineterm=""))[2:])
        for row, text in clashes
    ]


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
    """Import files. If one would replace another text, show both; that page sends the texts back as `source`."""
    replaced = (entry.partition(" ") for entry in request.POST.getlist("replace"))
    seen = {name: int(revision) for revision, _space, name in replaced if revision.isdecimal() and len(revision) < 10}
    try:
        uploaded = [template_text(read_source(file, file.name or "")) for file in request.FILES.getlist("files")]
        if not (sources := uploaded or request.POST.getlist("source")):
            raise Refusal(_("Choose one or more template files."))
        names = saved_templates.import_templates(sources, seen=seen, by=request.user.username)
    except saved_templates.TemplateConflict as conflict:
        seen |= {row.name: row.revision for row, _text in conflict.clashes}
        context = {"fault": conflict, "clashes": _compared(conflict.clashes), "sources": sources, "seen": seen.items()}
        return render(request, "extraction/import.html", context, status=400)
    except Refusal as refusal:
        return _list_page(request, files_fault=storable(_("Nothing was imported. %s") % refusal))
    return _queue_redraft(request, names, _("Imported: %s. The matching pages are being redrafted.") % ", ".join(names))


@requires(Role.LIBRARIAN)
def export_template(request: SignedInRequest, name: str) -> HttpResponseBase:
    return download(f"{name}.xml", saved_or_404(name).source, "application/xml; charset=utf-8")


@requires(Role.LIBRARIAN)
@require_POST
def remove_template(request: SignedInRequest, name: str) -> HttpResponse:
    if not SavedTemplate.objects.filter(name=storable(name)).exists():  # Another tab may have removed it.
        messages.warning(request, _("No saved template is called “%s”.") % storable(name))
        return redirect("templates")
    with refusals_as_messages(request):
        saved = saved_or_404(name)
        if request.POST.get("revision", str(saved.revision)) != str(saved.revision):
            raise Refusal(_("The template was not removed, because it was saved again meanwhile."))
        saved_templates.remove_template(saved.name, by=request.user.username)
        return _queue_redraft(request, [name], _("“%s” is removed. Its pages are being redrafted.") % name)
    return redirect("template", name)


def _queue_redraft(request: SignedInRequest, names: list[str], message: str) -> HttpResponse:
    enqueue("redraft", owner=request.user, templates=names)
    messages.success(request, message)
    return redirect("templates")


def saved_or_404(name: str) -> SavedTemplate:
    try:
        return saved_templates.saved_template(name)
    except Refusal as refusal:
        raise Http404(str(refusal)) from None
