"""The pages where an author uploads a paper, checks the addresses that were found in it, and orders them."""

from dataclasses import replace

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.characters import storable
from ingest.collect.fetch.address_guard import require_fetching
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import supervised
from perma.lists.draft_orders import list_of, order_draft
from perma.lists.ordering import lists_of, page_address, require_room
from perma.papers.drafts import DAYS_KEPT, Draft, discard_draft, find_draft, new_draft, waiting_drafts
from perma.papers.mentions import distinct
from perma.papers.paper import Paper
from perma.papers.reader import read_list, read_paper
from perma.snapshots.snapshot_jobs import QUOTA_DAYS, snapshots_left
from portal.citing.paper_forms import PaperForm, ReviewForm
from portal.common.error_responses import refusals_in_form, refuse
from portal.common.permissions import SignedInRequest, requires

RECENT_LISTS = 20


@requires(Role.READER)
def upload(request: SignedInRequest) -> HttpResponseBase:
    form = PaperForm(request.POST, request.FILES) if request.method == "POST" else PaperForm()
    if form.is_valid():
        with refusals_in_form(form):
            draft = _read(request.user.username, form.cleaned_data["paper"], form.cleaned_data["addresses"])
            return redirect("review-paper", draft.key)
    context = {
        "form": form,
        "drafts": waiting_drafts(request.user.username),
        "recent": lists_of(request.user)[:RECENT_LISTS],
    }
    return render(request, "citing/batches.html", context, status=400 if form.errors else 200)


def _read(author: str, file: UploadedFile | None, pasted: str) -> Draft:
    require_fetching()
    body = file.read() if file else b""
    paper = supervised(read_paper, body) if file else Paper(None, [])
    if pasted:
        paper = replace(paper, addresses=distinct([*paper.addresses, *supervised(read_list, pasted).addresses]))
    if not paper.addresses:
        raise Refusal(_("No web address was found."))
    require_room(len(paper.addresses))
    return new_draft(author, storable(file.name or "") if file else "", paper, body)


@requires(Role.READER)
def review(request: SignedInRequest, key: str) -> HttpResponseBase:
    draft = find_draft(request.user.username, key)
    if not draft:
        message = _("This paper is no longer here: one that waits is kept for %(days)d days. Please upload it again.")
        return refuse(request, message % {"days": DAYS_KEPT}, 404)
    form = ReviewForm(request.user, request.POST if request.method == "POST" else None, draft)
    if form.is_valid():
        with refusals_in_form(form):
            ordered = order_draft(draft, form.reviewed(), known_list_id=form.cleaned_data["known_list"])
            return redirect("source-list", ordered.id)
    left = snapshots_left(request.user)
    needed = len({page_address(row.typed) for row in form.rows if not row.is_dropped})
    context = {
        "form": form,
        "draft": draft,
        "ordered": list_of(find_draft(request.user.username, key) or draft),
        "left": left,
        "is_over_quota": left is not None and needed > left,
        "days": QUOTA_DAYS,
    }
    return render(request, "citing/paper_review.html", context, status=400 if form.errors else 200)


@requires(Role.READER)
@require_POST
def discard(request: SignedInRequest, key: str) -> HttpResponseBase:
    if draft := find_draft(request.user.username, key):
        discard_draft(draft)
        messages.success(request, _("The paper and its addresses have been discarded."))
    return redirect("batches")
