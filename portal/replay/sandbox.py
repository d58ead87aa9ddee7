"""The headers that sandbox archived content: no scripts, no origin, nothing from the live web."""

import re

from django.http import HttpResponseBase

from ingest.archive.models import Capture
from portal.replay.replay_request import ReplayRequest

ALLOWED = "allow-top-navigation-by-user-activation allow-downloads"
PDF = re.compile(r"application/pdf\s*(;[^,]*)?", re.IGNORECASE)


def sandboxed(
    response: HttpResponseBase, replay: ReplayRequest, capture: Capture, prefix: str = ""
) -> HttpResponseBase:
    """Add the sandbox headers. The content may load only paths under `prefix`, and so none of the portal's."""
    request = replay.request
    # A CSP cannot name a host by its IPv6 address.
    ours = "" if not prefix else "'self'" if "[" in request.get_host() else request.get_host() + prefix
    policy = (
        f"default-src {ours} data:; style-src {ours} data: 'unsafe-inline'; script-src 'none'; "
        f"form-action 'none'; base-uri 'none'; sandbox {ALLOWED}"
    )
    # Browsers show a PDF in a viewer with an origin of its own, and refuse to start it in a sandbox.
    response["Content-Security-Policy"] = "script-src 'none'" if PDF.fullmatch(response["Content-Type"]) else policy
    response["Cross-Origin-Opener-Policy"] = "unsafe-none"  # Any other makes a browser refuse a sandboxed page.
    response["X-DNS-Prefetch-Control"] = "off"
    response["Cache-Control"] = "private, no-cache"
    # Without the second test, any site opened in the reading room could read on-site captures.
    if "Origin" in request.headers and (replay.token or replay.is_public(capture)):
        response["Access-Control-Allow-Origin"] = "*"
    response["Vary"] = "Origin, Accept-Encoding"
    vars(response)["xframe_options_exempt"] = True
    return response
