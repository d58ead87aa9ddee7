"""Asking the time-stamping authority for a token."""

import secrets
import ssl
import time
from datetime import timedelta

import httpx
from django.conf import settings
from django.utils import timezone

from ingest.collect.fetch.address_guard import checked_addresses, outbound_proxy
from ingest.collect.fetch.exceptions import FetchFailed
from perma.timestamps.models import AuthorityOutage
from perma.timestamps.tokens import BadToken, NotGranted, Token, request_for, verified_token

Cause = AuthorityOutage.Cause

SECONDS_TO_ANSWER = 20.0
MAX_RESPONSE_BYTES = 100_000
MAX_CLOCK_DIFFERENCE = timedelta(hours=1)
MAX_DETAIL = 200
HEADERS = {"Content-Type": "application/timestamp-query", "Accept-Encoding": "identity", "User-Agent": "Hramba"}


class AuthorityFailed(Exception):
    def __init__(self, cause: Cause, detail: object = "") -> None:
        self.cause, self.detail = cause, "".join(filter(str.isprintable, str(detail)))[:MAX_DETAIL]


def stamp(data: bytes) -> tuple[bytes, Token]:
    """Return the authority's response for the data, verified, and what it says. Only a digest is sent."""
    nonce = secrets.randbits(63)
    response = _post(request_for(data, nonce))
    try:
        token = verified_token(response, data)
    except BadToken as fault:
        raise AuthorityFailed(Cause.REFUSED if isinstance(fault, NotGranted) else Cause.BAD_TOKEN, fault) from None
    if token.nonce != nonce:
        raise AuthorityFailed(Cause.BAD_TOKEN, "it answers another request")
    if abs(token.time - timezone.now()) > MAX_CLOCK_DIFFERENCE:
        raise AuthorityFailed(Cause.CLOCK, token.time.isoformat(timespec="seconds"))
    return response, token


def _post(request: bytes) -> bytes:
    """Post to the one address that the operator named. A redirect is not followed, since the guard would not see it."""
    deadline, body = time.monotonic() + SECONDS_TO_ANSWER, b""
    try:
        url = httpx.URL(settings.HRAMBA_TIMESTAMP_URL)
        with _client(url) as client, client.stream("POST", url, content=request, headers=HEADERS) as response:
            if response.status_code != httpx.codes.OK:
                raise AuthorityFailed(Cause.REFUSED, f"HTTP {response.status_code}")
            for piece in response.iter_raw():
                if len(body := body + piece) > MAX_RESPONSE_BYTES:
                    raise AuthorityFailed(Cause.BAD_TOKEN, f"over {MAX_RESPONSE_BYTES} bytes")
                if time.monotonic() > deadline:
                    raise AuthorityFailed(Cause.SLOW)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError, FetchFailed):
        raise AuthorityFailed(Cause.SETTING) from None  # Without the detail, which can hold the address's password.
    except httpx.TimeoutException:
        raise AuthorityFailed(Cause.SLOW) from None
    except httpx.HTTPError as error:
        raise AuthorityFailed(Cause.NO_CONNECTION, error) from None
    return body


def _client(url: httpx.URL) -> httpx.Client:
    proxy = outbound_proxy().geturl() if settings.HRAMBA_FETCH_PROXY and not _is_private(url.host) else None
    trusted = ssl.create_default_context()
    return httpx.Client(proxy=proxy and f"http:{proxy}", verify=trusted, trust_env=False, timeout=SECONDS_TO_ANSWER)


def _is_private(host: str) -> bool:
    """Tell whether the guard would refuse the host, as the outbound proxy then does."""
    try:
        checked_addresses(host)
    except FetchFailed:
        return True
    return False
