"""The client's real address behind a reverse proxy."""

from collections.abc import Callable
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase


def _is_trusted(address: str) -> bool:
    try:
        return any(ip_address(address) in network for network in settings.HRAMBA_TRUSTED_PROXIES)
    except ValueError:
        return False


class TrustedProxyMiddleware:
    """Middleware that takes the client's address and scheme from `X-Forwarded-…`, as set by trusted proxies only."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        address = request.META.get("REMOTE_ADDR", "")
        if _is_trusted(address):
            hops = request.headers.get("X-Forwarded-For", "").replace(",", " ").split()
            while hops and _is_trusted(address):
                address = hops.pop()
            request.META["REMOTE_ADDR"] = address
            if request.headers.get("X-Forwarded-Proto") == "https":
                request.META["wsgi.url_scheme"] = "https"
        return self.get_response(request)
