"""The recording proxy's page: instructions, and the librarian's private captures."""

import hashlib

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from ingest.access import Role
from ingest.characters import storable
from portal.common.pagination import PAGE_SIZE, page_of
from portal.common.permissions import SignedInRequest, requires
from portal.extraction.proxy_captures import make_public, private_captures, with_embedded
from portal.replay.paths import replay_path


@requires(Role.LIBRARIAN)
def proxy(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        return _publish(request)
    pages = private_captures(request.policy).filter(document__isnull=False).select_related("document")
    page = page_of(request, pages.defer("document__content", "document__draft").order_by("-time", "id"))
    rows = [(capture, replay_path(capture)) for capture in page]
    return render(request, "extraction/proxy.html", {"page": page, "rows": rows})


def _publish(request: SignedInRequest) -> HttpResponse:
    """List all that the chosen pages would publish. Publish it when the answer names that very list."""
    chosen = [storable(capture_id) for capture_id in request.POST.getlist("capture")[:PAGE_SIZE]]
    if not (captures := with_embedded(chosen, request.policy)):
        messages.info(request, _("Nothing was published. Tick the private pages that you want to make public."))
        return redirect("proxy")
    listed = hashlib.sha256(" ".join(capture.id for capture in captures).encode()).hexdigest()
    if request.POST.get("listed") == listed:
        make_public(captures, by=request.user.username)
        messages.success(request, _("Captures that are no longer private: %(count)d.") % {"count": len(captures)})
        return redirect("proxy")
    rows = [(capture, replay_path(capture)) for capture in sorted(captures, key=lambda capture: capture.url)]
    pages = [row for row in rows if row[0].id in chosen]
    context = {"pages": pages, "embedded": [row for row in rows if row not in pages], "listed": listed}
    return render(request, "extraction/proxy_publish.html", context | {"count": len(rows)})
