"""Device cookies: a browser that has signed in to an account is not locked out by strangers' wrong passwords."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase
from django.utils.crypto import constant_time_compare, salted_hmac

MAX_ACCOUNTS = 10
"""How many accounts one browser remembers."""
LIFETIME = timedelta(days=365)


def known_device(request: HttpRequest, user: User) -> str | None:
    """Return the browser's id, if it has signed in to the account since its password was set."""
    for token in _tokens(request):
        device = token.partition(".")[0]
        if constant_time_compare(token, _token(device, user)):
            return device
    return None


def remember_device(request: HttpRequest, response: HttpResponseBase) -> None:
    """Give a signed-in browser its device cookie, unless it has it."""
    if isinstance(request.user, User) and not known_device(request, request.user):
        tokens = [_token(secrets.token_hex(8), request.user), *_tokens(request)][:MAX_ACCOUNTS]
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(_cookie_name(), ":".join(tokens), LIFETIME, secure=secure, httponly=True, samesite="Lax")


def _cookie_name() -> str:
    return "__Host-device" if settings.SESSION_COOKIE_SECURE else "device"


def _tokens(request: HttpRequest) -> list[str]:
    tokens = request.COOKIES.get(_cookie_name(), "").split(":")[:MAX_ACCOUNTS]
    return [token for token in tokens if token.isascii() and token.replace(".", "").isalnum()]


def _token(device: str, user: User) -> str:
    signature = salted_hmac("device", f"{device} {user.username} {user.password}", algorithm="sha256")
    return f"{device}.{signature.hexdigest()[:32]}"
