"""The staff's operations pages: the dashboard, adding crawls, files and jobs."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.archive.models import ArchiveFile
from ingest.jobs import runner
from ingest.jobs.models import Job
from portal.common import charts
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires
from portal.operations import statistics, watched_folders
from portal.operations.forms import FolderForm, UploadForm
from portal.operations.health import VITAL_CHECKS, run_checks
from portal.operations.job_lists import jobs_for, result_path, title_of, without_routine
from portal.operations.labels import CONSUMER_TITLES
from portal.operations.models import WatchedFolder
from portal.operations.uploads import queue_upload

ERRORS_SHOWN = 200
COUNTS = {
    "files": gettext_lazy("Files"),
    "captures": gettext_lazy("Captures"),
    "documents": gettext_lazy("Documents"),
    "records": gettext_lazy("Records"),
    "added": gettext_lazy("Added"),
    "changed": gettext_lazy("Changed"),
    "unchanged": gettext_lazy("Unchanged"),
    "deleted": gettext_lazy("Deleted"),
    "failed": gettext_lazy("Failed"),
}


@requires(Role.LIBRARIAN)
def dashboard(request: SignedInRequest) -> HttpResponse:
    totals = statistics.archive_totals()
    types = [charts.Point(name or _("not stated"), count) for name, count in totals.types]
    context = {
        "totals": totals,
        "types": charts.bars(_("Captures by type"), types),
        "lags": [(CONSUMER_TITLES[lag.consumer], lag) for lag in statistics.lags()],
        "jobs": statistics.jobs_by_state(),
        "checks": run_checks(VITAL_CHECKS),
    }
    return render(request, "operations/dashboard.html", context)


@requires(Role.LIBRARIAN)
def intake(request: SignedInRequest) -> HttpResponse:
    sent = request.POST.get("form")
    upload = UploadForm(request.POST if sent == "upload" else None, request.FILES or None, auto_id="upload-%s")
    folder = FolderForm(request.POST if sent == "folder" else None, auto_id="folder-%s")
    with refusals_in_form(upload if upload.is_bound else folder):
        if upload.is_valid():
            return redirect("job", queue_upload(upload.cleaned_data["file"], upload.ingest_options(), request.user).id)
        if folder.is_valid():
            watched_folders.watch(folder.cleaned_data["path"], folder.ingest_options(), by=request.user.username)
            messages.success(request, _("The folder is watched. A file is taken in a minute after its last change."))
            return redirect("intake")
    context = {
        "upload": upload,
        "folder": folder,
        "limit": settings.HRAMBA_UPLOAD_MIB << 20,
        "folders": WatchedFolder.objects.order_by("path"),
    }
    return render(request, "operations/intake.html", context, status=400 if sent else 200)


@require_POST
@requires(Role.LIBRARIAN)
def stop_watching(request: SignedInRequest, id: int) -> HttpResponse:
    watched_folders.stop_watching(get_object_or_404(WatchedFolder, id=id), by=request.user.username)
    return redirect("intake")


@requires(Role.LIBRARIAN)
def files(request: SignedInRequest) -> HttpResponse:
    private = ArchiveFile.objects.filter(volumes__captures__owner__isnull=False)
    rows = ArchiveFile.objects.exclude(id__in=private).prefetch_related("collections").order_by("-added_at", "id")
    return render(request, "operations/files.html", {"page": page_of(request, rows)})


@requires(Role.LIBRARIAN)
def jobs(request: SignedInRequest) -> HttpResponse:
    rows, state = without_routine(jobs_for(request.user)), request.GET.get("state")
    page = page_of(request, rows.filter(state=state) if state in Job.State.values else rows)
    titled = [(job, title_of(job)) for job in page]
    context = {"page": page, "rows": titled, "states": Job.State.choices, "state": state}
    return render(request, "operations/jobs.html", context)


@requires(Role.READER)
def job(request: SignedInRequest, id: UUID) -> HttpResponse:
    found = get_object_or_404(jobs_for(request.user), id=id)
    result = found.result if isinstance(found.result, dict) else {}
    context = {
        "job": found,
        "title": title_of(found),
        "counts": [(label, result[name]) for name, label in COUNTS.items() if type(result.get(name)) is int],
        "errors": result.get("errors", [])[:ERRORS_SHOWN],
        "result_path": result_path(found),
        "unindexed": result.get("unindexed"),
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
