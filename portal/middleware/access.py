"""Middleware for the rate limit, API keys, the access policy, CORS and the portal's response headers."""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponsePermanentRedirect
from django.urls import is_valid_path
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _

from ingest.access import Policy, viewer_for
from portal.accounts.api_keys import user_for_key
from portal.accounts.devices import remember_device
from portal.accounts.rate_limits import RequestCounter
from portal.common.error_responses import API_PREFIXES, RateLimitExceeded, refuse, response_for_error
from portal.middleware import cross_origin


def content_security_policy() -> str:
    origins = f"'self' {settings.HRAMBA_BASE_URL} {settings.HRAMBA_REPLAY_URL}"
    return (
        f"default-src 'self'; img-src {origins} data:; frame-src {origins}; form-action {origins}; "
        "object-src 'none'; base-uri 'none'"
    )


class PortalMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.requests = RequestCounter()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        address = request.META.get("REMOTE_ADDR", "")
        if cross_origin.is_allowed(request):
            # Another site's script acts for nobody: neither the reader's session nor their network opens anything.
            request.user, address = AnonymousUser(), ""
        vars(request)["policy"] = SimpleLazyObject(lambda: Policy.load(viewer_for(request.user, address)))
        response = (
            cross_origin.preflight(request) or self._throttle_and_authenticate(request) or self.get_response(request)
        )
        if response.status_code == 404 and request.resolver_match is None:
            response = _unrouted_response(request) or response
        # Every way of signing in is a POST.
        if request.method == "POST" and response.status_code < 400 and not hasattr(request, "by_api_key"):
            remember_device(request, response)
        response.setdefault("Content-Security-Policy", content_security_policy())
        # What a page shows depends on who asks and from where, and a new rule must take effect at once.
        response.setdefault("Cache-Control", "private, no-cache")
        cross_origin.add_headers(request, response)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return response_for_error(request, error)

    def _throttle_and_authenticate(self, request: HttpRequest) -> HttpResponse | None:
        """Apply the rate limit and sign in an API key's user. Return the error response if either fails."""
        try:
            self.requests.count(request)
        except RateLimitExceeded as error:
            return response_for_error(request, error)
        scheme, _space, key = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "apikey":
            return None
        user = user_for_key(key.strip())
        if user is None:
            response = refuse(request, _("This API key is unknown or has been revoked."), 401)
            response["WWW-Authenticate"] = "ApiKey"
            return response
        # A browser never adds this header by itself, so the request cannot be a forged one.
        vars(request).update(user=user, by_api_key=True, _dont_enforce_csrf_checks=True)
        return None


def _unrouted_response(request: HttpRequest) -> HttpResponse | None:
    """Redirect away a trailing slash, or give an API client its 404 as JSON."""
    if request.path.endswith("/") and is_valid_path(request.path_info[:-1]):
        path, mark, query = request.get_full_path().partition("?")
        return HttpResponsePermanentRedirect(f"{path[:-1]}{mark}{query}", preserve_request=True)
    return refuse(request, _("There is no such page."), 404) if request.path.startswith(API_PREFIXES) else None
