"""Fixity and its history for librarians, purges for administrators, and PDF copies."""

import hashlib

from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Min, Sum
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from ingest.access import Role
from ingest.archive.models import ArchiveFile, LogEntry, Tombstone
from ingest.jobs.runner import enqueue, enqueue_once
from ingest.preservation.fixity import damaged_files, files_due
from ingest.preservation.models import Verification
from ingest.preservation.pdf_copies import copy_of
from ingest.preservation.purge_orders import order_purge
from perma.replay.exceptions import CaptureNotFound
from perma.replay.resolver import CaptureResolver
from portal.common.downloads import download
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import PortalRequest, SignedInRequest, requires
from portal.preservation.forms import PurgeForm
from portal.preservation.reports import links_damaged, links_purged
from portal.replay.error_pages import explains_absence

ROWS_SHOWN = 50


@requires(Role.LIBRARIAN)
@require_safe
def overview(request: PortalRequest) -> HttpResponse:
    latest = Verification.objects.filter(latest=True, file__isnull=False)
    context = {
        "files": ArchiveFile.objects.aggregate(count=Count("id"), size=Sum("size")),
        "checked": latest.aggregate(count=Count("id"), oldest=Min("at")),
        "due": files_due().count(),
        "days": settings.HRAMBA_VERIFY_DAYS,
        "damaged": damaged_files().defer("damage", "doubts")[:ROWS_SHOWN],
        "damaged_count": damaged_files().count(),
        "page": page_of(request, Verification.objects.defer("damage", "doubts").order_by("-at", "-id")),
    }
    return render(request, "preservation/overview.html", context)


@requires(Role.LIBRARIAN)
@require_POST
def verify(request: SignedInRequest) -> HttpResponse:
    return redirect("job", enqueue("verify", owner=request.user, everything="everything" in request.POST).id)


@requires(Role.LIBRARIAN)
@require_safe
def verification(request: PortalRequest, verification_id: int) -> HttpResponse:
    check = get_object_or_404(Verification, id=verification_id)
    history = Verification.objects.filter(sha256=check.sha256).defer("damage", "doubts").order_by("-at")[:ROWS_SHOWN]
    context = {"check": check, "links": links_damaged(check), "history": history}
    return render(request, "preservation/verification.html", context)


@requires(Role.ADMINISTRATOR)
def purges(request: SignedInRequest) -> HttpResponse:
    form = PurgeForm(request.POST if request.method == "POST" else None)
    if form.is_valid() and "change" not in request.POST:
        plan = form.cleaned_data["targets"]
        # The seal ties the confirmation to the listed captures, so that an ingest in between cannot widen the purge.
        seal = hashlib.sha256(" ".join(sorted(plan.ids)).encode()).hexdigest()
        if request.POST.get("seal") != seal:
            listed = {"form": form, "plan": plan, "links": links_purged(plan), "seal": seal}
            return render(request, "preservation/confirm.html", listed | {"is_stale": "seal" in request.POST})
        with refusals_in_form(form):
            order_purge(plan, form.cleaned_data["reason"], by=request.user.get_username())
            enqueue_once("purge")
            message = _("The captures are gone. Their files are being replaced, and will be listed below.")
            messages.success(request, message)
            return redirect("purges")
    context = {
        "form": form,
        "page": page_of(request, Tombstone.objects.order_by("-made_at", "id")),
        "replaced": LogEntry.objects.filter(action="file purged").order_by("-at")[:ROWS_SHOWN],
    }
    return render(request, "preservation/purges.html", context, status=400 if form.errors else 200)


@requires(Role.LIBRARIAN)
@require_POST
@explains_absence
def convert(request: SignedInRequest, capture_id: str) -> HttpResponse:
    resolver = CaptureResolver(request.policy)
    resolver.require_readable(resolver.with_id(capture_id))
    return redirect("job", enqueue("convert", owner=request.user, capture_id=capture_id).id)


@require_safe
@explains_absence
def pdf_copy(request: PortalRequest, capture_id: str) -> HttpResponseBase:
    resolver = CaptureResolver(request.policy)
    capture = resolver.with_id(capture_id)
    resolver.require_readable(capture)
    if (copy := copy_of(capture)) is None:
        raise CaptureNotFound("", _("This capture has no PDF copy."))
    return download(f"{capture.site}-{capture.timestamp}.pdf", copy.read(), "application/pdf")
