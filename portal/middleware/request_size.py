"""Middleware that refuses an oversized request unread, before Django spools the upload to disk."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from ingest.access import Role, role_of
from portal.common.error_responses import refuse

MIB_FOR_ANYONE = 16
MIB_FOR_USERS = 128
UPLOAD_ROUTES = ("intake", "upload")


class RequestSizeMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., object], *arguments: object
    ) -> HttpResponse | None:
        declared = str(request.META.get("CONTENT_LENGTH") or "")
        size = int(declared[:20]) if declared.isascii() and declared.isdigit() else 0
        if size <= settings.FILE_UPLOAD_MAX_MEMORY_SIZE:
            return None
        role = role_of(request.user)
        limit = MIB_FOR_USERS if role else MIB_FOR_ANYONE
        if role >= Role.LIBRARIAN and request.resolver_match and request.resolver_match.url_name in UPLOAD_ROUTES:
            limit = settings.HRAMBA_UPLOAD_MIB
        if size > limit << 20:
            return refuse(request, _("At most %(limit)d MiB can be sent here.") % {"limit": limit}, 413)
        return None
