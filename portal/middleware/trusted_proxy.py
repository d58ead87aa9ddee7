"""The client's real address behind a reverse proxy."""

import re
from collections.abc import Callable
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from portal.accounts.rate_limits import VIA

PROXY_HEADER = re.compile(r"HTTP_(VIA|CDN_LOOP|X_ENVOY_\w+|\w*FORWARDED\w*|\w*(REAL|CLIENT|CONNECTING)_IP)")
FORWARDED_FOR = re.compile(r'\bfor="?([^";,]+)', re.IGNORECASE)
WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")


class TrustedProxyMiddleware:
    """Middleware that takes the client's address and scheme from `X-Forwarded-…`, as set by trusted proxies only.

    Behind any other proxy, `REMOTE_ADDR` becomes "CLIENT via PROXY". That is no address, so it is in no network.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if _is_forwarded(request):
            address = request.META.get("REMOTE_ADDR", "")
            if _is_trusted(address) and request.headers.get("X-Forwarded-Proto") == "https":
                request.META["wsgi.url_scheme"] = "https"
            request.META["REMOTE_ADDR"] = _client_behind(address, request)
        return self.get_response(request)


def _is_forwarded(request: HttpRequest) -> bool:
    # Unless told otherwise, nginx adds no header, but it speaks HTTP/1.0, as no browser does.
    return request.META.get("SERVER_PROTOCOL") == "HTTP/1.0" or any(map(PROXY_HEADER.fullmatch, request.META))


def _client_behind(address: str, request: HttpRequest) -> str:
    hops = request.headers.get("X-Forwarded-For", "").replace(",", " ").split()
    if hops and _is_trusted(address):
        while hops and _is_trusted(address):
            address = _address_in(hops.pop())
        if not hops:
            return address
    claims = hops or FORWARDED_FOR.findall(request.headers.get("Forwarded", ""))
    return f"{_address_in(claims[-1] if claims else request.headers.get('X-Real-IP', ''))}{VIA}{address}"


def _address_in(text: str) -> str:
    found = WITH_PORT.fullmatch(text)
    try:
        return str(ip_address((found[1] or found[2] if found else text).partition("%")[0]))
    except ValueError:
        return "unknown"


def _is_trusted(address: str) -> bool:
    try:
        return any(ip_address(address) in network for network in settings.HRAMBA_TRUSTED_PROXIES)
    except ValueError:
        return False
