"""The pages where an author orders snapshots, singly or in a batch."""

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from ingest.access import Role
from ingest.jobs.process_pool import supervised
from perma.lists.ordering import lists_of, order_list
from perma.papers.paper import CitedAddress
from perma.snapshots.cited_urls import addresses_in_list, addresses_in_paper
from perma.snapshots.snapshot_jobs import QUOTA_DAYS, SnapshotOrder, order_snapshot, snapshots_left
from portal.citing.forms import BatchForm, SnapshotForm
from portal.common.error_responses import refusals_in_form
from portal.common.permissions import PortalRequest, SignedInRequest, ask_to_sign_in, requires

RECENT_BATCHES = 20
BOOKMARKLET = "javascript:void(window.open('{}?url='+encodeURIComponent(location.href),'_blank','noopener'))"


def snapshot(request: PortalRequest) -> HttpResponseBase:
    if not request.user.is_authenticated:
        if "csrfmiddlewaretoken" in request.POST:
            return ask_to_sign_in(request)
        if request.method == "POST" or request.GET.get("url"):
            url = request.POST.get("url") or request.GET.get("url", "")
            return redirect_to_login(reverse("snapshot", query={"url": url[:2000]}))
        return render(request, "citing/snapshot.html")
    user = request.user
    form = SnapshotForm(user, request.POST if request.method == "POST" else None, initial=request.GET.dict())
    if form.is_valid():
        with refusals_in_form(form, "url"):
            return redirect("permalink", order_snapshot(SnapshotOrder(author=user, **form.cleaned_data)).code)
    bookmarklet = BOOKMARKLET.format(settings.HRAMBA_BASE_URL + reverse("snapshot"))
    context = {"form": form, "left": snapshots_left(user), "days": QUOTA_DAYS, "bookmarklet": bookmarklet}
    return render(request, "citing/snapshot.html", context, status=400 if form.errors else 200)


@requires(Role.READER)
def batches(request: SignedInRequest) -> HttpResponseBase:
    form = BatchForm(request.user, *((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        with refusals_in_form(form):
            given, paper = form.cleaned_data, form.cleaned_data["paper"]
            addresses = addresses_in_list(given["addresses"])
            if paper:
                addresses += supervised(addresses_in_paper, paper.read())
            base = SnapshotOrder("", request.user, given["folder"], given["private"])
            return redirect(
                "batch",
                order_list(
                    [CitedAddress(url) for url in dict.fromkeys(addresses)], base, paper.name if paper else ""
                ).id,
            )
    recent = lists_of(request.user)[:RECENT_BATCHES]
    return render(request, "citing/batches.html", {"form": form, "recent": recent}, status=400 if form.errors else 200)
