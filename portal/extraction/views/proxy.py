"""The recording proxy's page: instructions, and the librarian's private captures."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from ingest.access import Role
from portal.common.pagination import PAGE_SIZE, page_of
from portal.common.permissions import SignedInRequest, requires
from portal.extraction.proxy_captures import make_public, private_captures
from portal.replay.paths import replay_path


@requires(Role.LIBRARIAN)
def proxy(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        if chosen := request.POST.getlist("capture")[:PAGE_SIZE]:
            make_public(chosen, request.policy, by=request.user.username)
            messages.success(request, _("The pages are public, with their pictures and styles."))
        return redirect("proxy")
    pages = private_captures(request.policy).filter(document__isnull=False).select_related("document")
    page = page_of(request, pages.defer("document__content", "document__draft").order_by("-time", "id"))
    rows = [(capture, replay_path(capture)) for capture in page]
    return render(request, "extraction/proxy.html", {"page": page, "rows": rows})
