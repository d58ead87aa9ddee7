"""Middleware that limits a request's body, whether its length is declared or it comes in chunks."""

from collections.abc import Callable
from tempfile import SpooledTemporaryFile

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from ingest.access import Role, role_of
from ingest.exceptions import Refusal
from portal.common.error_responses import refuse, response_for_error

MIB_FOR_ANYONE = 16
MIB_FOR_USERS = 128
MIB_FOR_A_PACKAGE = 256
"""Anyone can have a package checked, and this is more than the largest snapshot."""
UPLOAD_ROUTES = ("intake", "upload")
READ_SIZE = 1 << 16


class RequestSizeMiddleware(MiddlewareMixin):
    """Refuses a declared length unread, and a chunked body as soon as it passes the limit.

    It works in `process_view`, because by then `PortalMiddleware` has signed in an API key's user.
    """

    def process_view(
        self, request: HttpRequest, view: Callable[..., object], *arguments: object
    ) -> HttpResponse | None:
        if "chunked" in request.headers.get("Transfer-Encoding", "").lower():
            if not request.META.get("wsgi.input_terminated"):
                return refuse(request, _("This server needs the request's Content-Length."), 411)
            try:
                _spool_body(request, _limit_in_mib(request) << 20)
            except (Refusal, OSError) as error:
                if response := response_for_error(request, error):
                    return response
                raise
        declared = str(request.META.get("CONTENT_LENGTH") or "")
        size = int(declared[:20]) if declared.isascii() and declared.isdigit() else 0
        if size > settings.FILE_UPLOAD_MAX_MEMORY_SIZE and size > (limit := _limit_in_mib(request)) << 20:
            return refuse(request, _("At most %(limit)d MiB can be sent here.") % {"limit": limit}, 413)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if hasattr(request, "spooled_body"):
            request.spooled_body.close()
        return response


def _limit_in_mib(request: HttpRequest) -> int:
    role, route = role_of(request.user), request.resolver_match and request.resolver_match.url_name
    if route == "evidence":
        return MIB_FOR_A_PACKAGE
    if role >= Role.LIBRARIAN and route in UPLOAD_ROUTES:
        return int(settings.HRAMBA_UPLOAD_MIB)
    return MIB_FOR_USERS if role else MIB_FOR_ANYONE


def _spool_body(request: HttpRequest, limit: int) -> None:
    """Read a chunked body until it ends or passes `limit`, and declare its length: Django takes none for empty."""
    in_memory = settings.FILE_UPLOAD_MAX_MEMORY_SIZE
    body = SpooledTemporaryFile(in_memory, dir=str(settings.FILE_UPLOAD_TEMP_DIR))  # noqa: SIM115 (The answer closes it.)
    vars(request).update(spooled_body=body, _stream=body)
    while body.tell() <= max(limit, in_memory) and (data := _read(request)):
        body.write(data)
    request.META["CONTENT_LENGTH"] = str(body.tell())
    vars(request).pop("headers", None)
    body.seek(0)


def _read(request: HttpRequest) -> bytes:
    try:
        return bytes(request.META["wsgi.input"].read(READ_SIZE))
    except Exception:  # Each server has its own errors for a broken chunk.
        raise Refusal(_("The request's body is cut short or malformed.")) from None
