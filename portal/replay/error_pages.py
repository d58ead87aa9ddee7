"""The responses when a capture cannot be shown: a page with suggestions for a reader, plain text otherwise."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from ingest.archive.payloads import MissingOriginal
from ingest.warc.streams import DamagedData
from perma.replay.exceptions import CaptureNotFound
from perma.replay.timeline import pages_near
from portal.common.error_responses import refuse
from portal.common.permissions import PortalRequest

View = Callable[..., HttpResponseBase]
NOT_SHOWN = (CaptureNotFound, DamagedData, MissingOriginal)


def status_for(error: Exception) -> int:
    return error.status if isinstance(error, CaptureNotFound) else 503 if isinstance(error, DamagedData) else 404


def plain_refusal(message: str, status: int) -> HttpResponse:
    """Return a plain-text error that can stand in a frame, or in place of a picture."""
    response = HttpResponse(f"{message}\n".encode(errors="replace"), "text/plain; charset=utf-8", status)
    vars(response)["xframe_options_exempt"] = True
    return response


def explains_absence(view: View) -> View:
    """Decorate a view so that a missing, closed or damaged capture gets an error page."""

    @wraps(view)
    def explaining(request: PortalRequest, **parts: Any) -> HttpResponseBase:
        try:
            return view(request, **parts)
        except CaptureNotFound as absence:
            near = pages_near(absence.url, request.policy) if absence.status == 404 and absence.url else []
            return render(request, "replay/absent.html", {"absence": absence, "near": near}, status=absence.status)
        except (DamagedData, MissingOriginal) as error:
            return refuse(request, str(error), status_for(error))

    return explaining


def explains_in_plain_text(view: View) -> View:
    @wraps(view)
    def explaining(request: PortalRequest, **parts: Any) -> HttpResponseBase:
        try:
            return view(request, **parts)
        except NOT_SHOWN as error:
            reason = error.reason if isinstance(error, CaptureNotFound) else ""
            return plain_refusal(f"{error} {reason}".strip(), status_for(error))

    return explaining
