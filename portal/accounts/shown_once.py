"""Carries a new key or password link over a redirect, to the one page that shows it."""

import hashlib
import secrets
import time

from django.conf import settings
from django.http import HttpRequest, HttpResponseRedirect

SECONDS_UNSEEN = 300
SECONDS_AFTER_SHOWING = 15
"""A double click's second request is led to the same page, which the first may have loaded already."""
SESSION_KEY = "shown once"
PARAMETER = "made"


def redirect_with_secret(request: HttpRequest, path: str, secret: str) -> HttpResponseRedirect:
    ticket, now = secrets.token_hex(8), time.time()
    waiting = {name: kept for name, kept in request.session.get(SESSION_KEY, {}).items() if kept[0] > now}
    masked = _masked(request, ticket, f"{path} {secret}".encode()).hex()
    request.session[SESSION_KEY] = waiting | {ticket: (now + SECONDS_UNSEEN, masked)}
    return HttpResponseRedirect(f"{path}?{PARAMETER}={ticket}")


def secret_to_show(request: HttpRequest) -> str:
    """Return the secret that the redirect to this page has brought, or nothing if it has been shown."""
    ticket, now, waiting = request.GET.get(PARAMETER, ""), time.time(), request.session.get(SESSION_KEY, {})
    ends, masked = waiting.get(ticket, (0, ""))
    if ends < now or request.method != "GET":
        return ""
    request.session[SESSION_KEY] = waiting | {ticket: (min(ends, now + SECONDS_AFTER_SHOWING), masked)}
    path, _space, secret = _masked(request, ticket, bytes.fromhex(masked)).decode(errors="replace").partition(" ")
    return secret if path == request.path else ""


def _masked(request: HttpRequest, ticket: str, data: bytes) -> bytes:
    """Mask or unmask with the CSRF cookie, which only the browser keeps: a copy of the database opens no account."""
    seed = f"{ticket} {request.COOKIES.get(settings.CSRF_COOKIE_NAME, '')}".encode(errors="replace")
    return bytes(byte ^ mask for byte, mask in zip(data, hashlib.shake_256(seed).digest(len(data)), strict=True))
