"""The HTTP client: a guarded fetch with redirects, cookies, and limits of time and size."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.message import Message
from http.cookiejar import CookieJar
from types import SimpleNamespace
from urllib.request import Request as CookieRequest

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.collect.fetch.exchanges import Exchange, FetchRequest, exchange
from ingest.warc import http_codings
from ingest.warc.header_fields import Headers
from ingest.warc.urls import host_of, typed_url

MIB = 1024 * 1024
MAX_REDIRECTS = 10


@dataclass(frozen=True, slots=True)
class FetchResult:
    exchanges: list[Exchange]
    """Each redirect, then the final response."""
    body: bytes
    """The final response's body, decoded."""

    @property
    def answer(self) -> Exchange:
        return self.exchanges[-1]

    @property
    def url(self) -> str:
        return self.answer.request.url

    @property
    def status(self) -> int:
        return self.answer.status

    @property
    def content_type(self) -> str:
        return self.answer.header("Content-Type")


def user_agent() -> str:
    return f"Mozilla/5.0 (compatible; Hramba; +{settings.HRAMBA_BASE_URL}/)"


def fetch(
    url: str,
    *,
    seconds: float = 30,
    max_bytes: int = 20 * MIB,
    cut: bool = False,
    headers: Mapping[str, str] | None = None,
    cookies: CookieJar | None = None,
    follow: Callable[[str], bool] = lambda url: True,
) -> FetchResult:
    """Fetch a URL as a person typed it. Return a response of any status, or raise `FetchFailed` if none comes.

    The limits cover all redirects together. A body that exceeds them fails too, unless `cut` keeps it truncated. A
    redirect is followed only if `follow` accepts its target; otherwise it is the final response.
    """
    url, deadline = typed_url(url), time.monotonic() + seconds
    cookies = CookieJar() if cookies is None else cookies
    sent = {"User-Agent": user_agent(), "Accept": "*/*", "Accept-Encoding": "gzip, deflate, br", **(headers or {})}
    exchanges: list[Exchange] = []
    while len(exchanges) <= MAX_REDIRECTS:
        left = max_bytes - sum(len(earlier.body) for earlier in exchanges)
        exchanges.append(response := _with_cookies(url, sent, cookies, deadline, left))
        if not (response.redirect and follow(response.redirect)):
            body = decoded_body(response, max_bytes + 1)
            if not cut:
                _refuse_truncated(url, "length" if len(body) > max_bytes else response.truncated, max_bytes)
            return FetchResult(exchanges, body[:max_bytes])
        url = typed_url(response.redirect)
    message = _("The address redirects more than %(limit)d times.") % {"limit": MAX_REDIRECTS}
    raise FetchFailed(message, FailureCause.REDIRECTS)


def decoded_body(response: Exchange, limit: int) -> bytes:
    blocks = http_codings.decoded(iter([response.body]), Headers(response.headers))
    return http_codings.first_bytes(blocks, limit)[:limit]


def _refuse_truncated(url: str, truncated: str, max_bytes: int) -> None:
    host = host_of(url)
    if truncated == "length":
        message = _("What %(host)s sends is too large: the limit is %(limit)g MiB.")
        raise FetchFailed(message % {"host": host, "limit": round(max_bytes / MIB, 2)}, FailureCause.TOO_LARGE)
    if truncated == "time":
        raise FetchFailed(_("%(host)s did not answer in time.") % {"host": host}, FailureCause.TIMEOUT)
    if truncated:
        raise FetchFailed(_("%(host)s broke off its answer.") % {"host": host}, FailureCause.BAD_ANSWER)


def _with_cookies(url: str, headers: dict[str, str], cookies: CookieJar, deadline: float, max_bytes: int) -> Exchange:
    request = CookieRequest(url)
    cookies.add_cookie_header(request)
    sent = [*headers.items(), *request.header_items()]
    response = exchange(FetchRequest(url, headers=sent), deadline=deadline, max_bytes=max_bytes)
    received = Message()
    for name, value in response.headers:
        received[name] = value
    # `CookieJar` takes urllib's response, of which it calls only `info`.
    cookies.extract_cookies(SimpleNamespace(info=lambda: received), request)  # type: ignore[arg-type]
    return response
