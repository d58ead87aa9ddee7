"""The replay origin, where archived scripts run. It has these routes and no others."""

from pathlib import Path

from django.conf import settings
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import path, re_path
from django.views.decorators.http import require_safe

from perma.replay import wabac
from perma.replay.exceptions import CaptureNotFound
from portal.common.permissions import PortalRequest
from portal.replay import paths
from portal.replay.error_pages import explains_in_plain_text
from portal.replay.replay_request import asked_url
from portal.replay.views import content

LOADER_SCRIPT = Path(__file__).parent / "static" / "replay" / "loader.js"
LOADER_POLICY = "default-src 'self'; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'"
PAGE_POLICY = "default-src 'self' 'unsafe-eval' 'unsafe-inline' data: blob:; form-action 'self'; object-src 'none'"
"""The CSP of replayed pages. wabac.js's default would let pages open WebSockets to the live web."""


@require_safe
def loader(request: PortalRequest, digits: str, rest: str, code: str = "", token: str = "") -> HttpResponse:
    """Serve the page that starts the service worker. It shows nothing archived, so it needs no access check."""
    own = paths.frozen_prefix(code) if code else paths.ARCHIVE
    context = {
        "collection": (code or "web") + ("-closed" if token else ""),
        "prefix": f"/pass/{token}{own}" if token else own,
        "digits": digits[:14],
        "url": asked_url(request, rest),
        "portal": settings.HRAMBA_BASE_URL,
        "loader_policy": LOADER_POLICY,
        "page_policy": PAGE_POLICY,
    }
    return HttpResponse(render_to_string("replay/loader.html", context))


@require_safe
@explains_in_plain_text
def script(request: PortalRequest, file: Path | None = None) -> HttpResponseBase:
    file = file or wabac.script_path()
    if not file.is_file():
        raise CaptureNotFound("", wabac.check().detail)
    return FileResponse(file.open("rb"), content_type="text/javascript", headers={"Cache-Control": "max-age=3600"})


urlpatterns = [
    path("sw.js", script),
    path("loader.js", script, {"file": LOADER_SCRIPT}),
    re_path(paths.pattern(paths.PAYLOAD), content.payload_for_scripts),
    re_path(paths.pattern(paths.INTERACTIVE), loader),
]
