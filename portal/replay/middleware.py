"""The isolation of the replay origin: a request to it gets no session and no route of the portal."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.http.request import split_domain_port
from django.urls import Resolver404, resolve
from django.utils import translation
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _

from ingest.access import Policy, Viewer
from ingest.exceptions import Refusal, Unavailable
from ingest.system_errors import explain_errors
from perma.replay import wabac
from portal.accounts.rate_limits import RequestCounter
from portal.common.error_responses import RateLimitExceeded
from portal.replay.error_pages import plain_refusal
from portal.replay.origin import LOADER_POLICY

STATUSES = {RateLimitExceeded: 429, Unavailable: 503, PermissionDenied: 403}


class ReplayOriginMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.requests = RequestCounter()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        host = split_domain_port(request.get_host())[0]
        if host != urlsplit(settings.HRAMBA_REPLAY_URL).hostname or not wabac.has_own_origin():
            return self.get_response(request)
        with translation.override(translation.get_language_from_request(request)):
            response = self._answer(request)
        response.setdefault("Content-Security-Policy", LOADER_POLICY)
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    def _answer(self, request: HttpRequest) -> HttpResponseBase:
        viewer = Viewer(address=request.META.get("REMOTE_ADDR", ""))
        vars(request)["policy"] = SimpleLazyObject(lambda: Policy.load(viewer))
        try:
            with explain_errors():
                self.requests.count(request)
                route = resolve(request.path_info, "portal.replay.origin")
                response: HttpResponseBase = route.func(request, **route.kwargs)
                return response
        except Resolver404:
            return plain_refusal(
                _("This host only replays pages. The archive is at %(address)s.")
                % {"address": settings.HRAMBA_BASE_URL},
                404,
            )
        except (Refusal, PermissionDenied) as refusal:
            return plain_refusal(str(refusal), STATUSES.get(type(refusal), 400))
