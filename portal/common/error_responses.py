"""Error responses: a page for people, JSON for programs."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from math import ceil

from django.contrib import messages
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import DatabaseError, InterfaceError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ingest.access import Role, role_of
from ingest.exceptions import Refusal, Unavailable
from ingest.system_errors import explanation
from ingest.warc.streams import DamagedData

logger = logging.getLogger(__name__)

API_PREFIXES = ("/api/", "/v1/")
SECONDS_TO_RECOVER = 30
UNSTORABLE_TEXT_MARKERS = ("cannot contain NUL", "\\u0000 cannot be", "surrogates not allowed")


class RateLimitExceeded(Refusal):
    def __init__(self, seconds: float) -> None:
        self.seconds = max(1, ceil(seconds))
        minutes = ceil(self.seconds / 60)
        message = ngettext(
            "There have been too many requests of this kind. Try again in %(count)d minute.",
            "There have been too many requests of this kind. Try again in %(count)d minutes.",
            minutes,
        )
        super().__init__(message % {"count": minutes})


def refuse(request: HttpRequest, message: str, status: int) -> HttpResponse:
    """Return an error page, or JSON if the client is a program."""
    if request.path.startswith(API_PREFIXES) or not request.accepts("text/html"):
        return JsonResponse({"detail": message}, status=status, json_dumps_params={"ensure_ascii": False})
    headings = {
        401: _("The key is not valid"),
        403: _("This is not open to you"),
        404: _("There is no such page"),
        429: _("Please slow down"),
        503: _("A part of the archive is not answering"),
    }
    heading = headings.get(status, _("That did not work"))
    return render(request, "refusal.html", {"heading": heading, "message": message}, status=status)


def response_for_error(request: HttpRequest, error: BaseException) -> HttpResponse | None:
    """Return the response for an error with a known cause, or None for an unexpected one."""
    if isinstance(error, RateLimitExceeded):
        return _with_retry_after(refuse(request, _printable(error), 429), error.seconds)
    if isinstance(error, Unavailable):
        return _outage(request, error)
    if isinstance(error, Refusal):
        return refuse(request, _printable(error), 400)
    if isinstance(error, PermissionDenied):
        return refuse(request, str(error) or _("Your account does not allow this."), 403)
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        return refuse(request, _("The request is too large."), 413)
    if any(marker in str(error) for marker in UNSTORABLE_TEXT_MARKERS):
        return refuse(request, _("The text holds a NUL or another character that cannot be stored."), 400)
    if message := explanation(error):
        return _outage(request, Unavailable(message))
    return None


def refusals_in_form(form: BaseForm, field: str | None = None) -> AbstractContextManager[None]:
    """Show a refusal among the form's errors, so that what was typed is not lost."""
    return _reporting_refusals(lambda message: form.add_error(field, message))


def refusals_as_messages(request: HttpRequest) -> AbstractContextManager[None]:
    """Show a refusal on the page that follows."""
    return _reporting_refusals(lambda message: messages.error(request, message))


@contextmanager
def _reporting_refusals(report: Callable[[str], object]) -> Iterator[None]:
    try:
        yield
    except Unavailable:
        raise  # An outage is not an error in the user's input.
    except Refusal as refusal:
        report(_printable(refusal))


def message_for(request: HttpRequest, refusal: Refusal) -> str:
    """Return what the viewer is told. An outage's cause can name hosts and paths, so only the log and staff get it."""
    if not isinstance(refusal, Unavailable):
        return _printable(refusal)
    logger.error("%s %r: %s", request.method, request.path, refusal)
    try:
        is_staff = hasattr(request, "user") and role_of(request.user) >= Role.LIBRARIAN
    except (DatabaseError, InterfaceError):
        request.user, is_staff = AnonymousUser(), False  # Or the page's own menu would ask the database again.
    if is_staff or isinstance(refusal.__cause__, DamagedData):
        return _printable(refusal)
    return _("The archive cannot do this just now. The cause has been logged. Please try again later.")


def _outage(request: HttpRequest, outage: Unavailable) -> HttpResponse:
    return _with_retry_after(refuse(request, message_for(request, outage), 503), SECONDS_TO_RECOVER)


def _printable(error: Refusal) -> str:
    return str(error).encode(errors="replace").decode()


def _with_retry_after(response: HttpResponse, seconds: int) -> HttpResponse:
    response["Retry-After"] = str(seconds)
    return response
