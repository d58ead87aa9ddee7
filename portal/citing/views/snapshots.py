"""The page where an author orders one snapshot."""

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from perma.snapshots.snapshot_jobs import QUOTA_DAYS, SnapshotOrder, order_snapshot, snapshots_left
from portal.citing.forms import SnapshotForm
from portal.common.error_responses import refusals_in_form
from portal.common.permissions import PortalRequest, ask_to_sign_in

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
