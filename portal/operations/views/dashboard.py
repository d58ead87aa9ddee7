"""The staff's operations pages: the dashboard, adding crawls, and jobs."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.jobs import runner
from ingest.jobs.models import Job
from ingest.pipeline.enrichment.progress import step_progress
from ingest.pipeline.intake import IngestOptions
from ingest.preservation.fixity import damaged_files
from perma.timestamps.health import check_stamping
from portal.common import charts
from portal.common.collection_fields import with_visibility
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires
from portal.operations import statistics, watched_folders
from portal.operations.forms import WHERE_IT_IS, FolderForm, UploadForm
from portal.operations.health import VITAL_CHECKS, run_checks
from portal.operations.job_lists import jobs_for, result_path, title_of, without_routine
from portal.operations.job_outcomes import error_for, has_faults, outcome_of, result_of
from portal.operations.labels import CONSUMER_TITLES
from portal.operations.models import WatchedFolder
from portal.operations.uploads import queue_upload


@requires(Role.LIBRARIAN)
def dashboard(request: SignedInRequest) -> HttpResponse:
    totals = statistics.archive_totals()
    types = [charts.Point(name or _("not stated"), count) for name, count in totals.types]
    context = {
        "totals": totals,
        "types": charts.bars(_("Captures by type"), types),
        "lags": [(CONSUMER_TITLES[lag.consumer], lag) for lag in statistics.lags()],
        "steps": step_progress(),
        "jobs": statistics.jobs_by_state(),
        "damaged": damaged_files().count(),
        "stalled": WatchedFolder.objects.exclude(error="").count(),
        "checks": run_checks(VITAL_CHECKS),
        "stamping": check_stamping() if settings.HRAMBA_TIMESTAMP_URL else None,
    }
    return render(request, "operations/dashboard.html", context)


@requires(Role.LIBRARIAN)
def intake(request: SignedInRequest) -> HttpResponse:
    sent = request.POST.get("form")
    sent_upload = (request.POST, request.FILES) if sent == "upload" else ()
    upload = UploadForm(*sent_upload, auto_id="upload-%s")
    folder = FolderForm(request.POST if sent == "folder" else None, auto_id="folder-%s")
    if upload.is_valid():
        with refusals_in_form(upload, "file"):
            target = None if upload.cleaned_data["collection"] == WHERE_IT_IS else upload.chosen_collection
            known = None if target else IngestOptions()
            return redirect("job", queue_upload(upload.cleaned_data["file"], target, request.user, known=known).id)
    if folder.is_valid():
        with refusals_in_form(folder, "path"):
            path, in_place = folder.cleaned_data["path"], folder.cleaned_data["in_place"]
            watched_folders.watch(path, folder.chosen_collection, in_place=in_place, by=request.user.username)
            messages.success(request, _("The folder is watched. A file is taken in a minute after its last change."))
            return redirect("intake")
    watched = watched_folders.with_collections()
    context = {
        "upload": upload,
        "folder": folder,
        "limit": settings.HRAMBA_UPLOAD_MIB << 20,
        "folders": [(row, collection and with_visibility(collection)) for row, collection in watched],
    }
    return render(request, "operations/intake.html", context, status=400 if sent else 200)


@require_POST
@requires(Role.LIBRARIAN)
def stop_watching(request: SignedInRequest, id: int) -> HttpResponse:
    for folder in WatchedFolder.objects.filter(id=id):
        watched_folders.stop_watching(folder, by=request.user.username)
    messages.success(request, _("The folder is no longer watched."))
    return redirect("intake")


@requires(Role.LIBRARIAN)
def jobs(request: SignedInRequest) -> HttpResponse:
    rows, state = without_routine(jobs_for(request.user)), request.GET.get("state")
    page = page_of(request, rows.filter(state=state) if state in Job.State.values else rows)
    titled = [(job, title_of(job), has_faults(job)) for job in page]
    context = {"page": page, "rows": titled, "states": Job.State.choices, "state": state}
    return render(request, "operations/jobs.html", context)


@requires(Role.READER)
def job(request: SignedInRequest, id: UUID) -> HttpResponse:
    found = get_object_or_404(jobs_for(request.user), id=id)
    context = {
        "job": found,
        "title": title_of(found),
        "error": error_for(found, request.user),
        "has_faults": has_faults(found),
        "outcome": outcome_of(found),
        "result_path": result_path(found),
        "unindexed": result_of(found).get("unindexed"),
    }
    response = render(request, "operations/job.html", context)
    if not found.finished:
        response["Refresh"] = "2"
    return response


@require_POST
@requires(Role.LIBRARIAN)
def retry(request: SignedInRequest, id: UUID) -> HttpResponse:
    runner.retry(get_object_or_404(jobs_for(request.user), id=id))
    return redirect("job", id)


@require_POST
@requires(Role.LIBRARIAN)
def reindex(request: SignedInRequest) -> HttpResponse:
    return redirect("job", runner.enqueue_once("reindex").id)
