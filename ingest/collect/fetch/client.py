"""The one way to fetch from the web."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.message import Message
from http.cookiejar import CookieJar
from urllib.request import Request as CookieRequest

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.collect.fetch.exchanges import Exchange, FetchRequest, exchange
from ingest.warc import http_codings
from ingest.warc.records import Headers
from ingest.warc.urls import host_of, typed_url

MIB = 1024 * 1024
MAX_REDIRECTS = 10


@dataclass(frozen=True, slots=True)
class FetchResult:
    exchanges: list[Exchange]
    """Each redirect, and then the answer."""
    body: bytes
    """The answer's, decoded."""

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
    """Get an address as a person typed it. Any status is an answer; getting none raises `FetchFailed`.

    The limits hold for all redirects together. A body past them fails too, or with `cut` is kept as far as it came.
    `follow` is asked before each redirect; one that it declines is the answer.
    """
    url, deadline = typed_url(url), time.monotonic() + seconds
    cookies = CookieJar() if cookies is None else cookies
    sent = {"User-Agent": user_agent(), "Accept": "*/*", "Accept-Encoding": "gzip, deflate, br", **(headers or {})}
    exchanges: list[Exchange] = []
    while len(exchanges) <= MAX_REDIRECTS:
        left = max_bytes - sum(len(earlier.body) for earlier in exchanges)
        exchanges.append(answer := _with_cookies(url, sent, cookies, deadline, left))
        if not (answer.redirect and follow(answer.redirect)):
            body = decoded_body(answer, max_bytes + 1)
            if not cut:
                require_whole(url, "length" if len(body) > max_bytes else answer.truncated, max_bytes)
            return FetchResult(exchanges, body[:max_bytes])
        url = typed_url(answer.redirect)
    raise FetchFailed(
        _("The address redirects more than %(limit)d times.") % {"limit": MAX_REDIRECTS}, FailureCause.REDIRECTS
    )


def decoded_body(answer: Exchange, limit: int) -> bytes:
    return http_codings.first_bytes(http_codings.decoded(iter([answer.body]), Headers(answer.headers)), limit)[:limit]


def require_whole(url: str, truncated: str, max_bytes: int) -> None:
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
    answer = exchange(
        FetchRequest(url, headers=[*headers.items(), *request.header_items()]), deadline=deadline, max_bytes=max_bytes
    )
    cookies.extract_cookies(_CookieSource(answer), request)  # type: ignore[arg-type]
    return answer


class _CookieSource:
    def __init__(self, answer: Exchange) -> None:
        self._answer = answer

    def info(self) -> Message:
        headers = Message()
        for name, value in self._answer.headers:
            headers[name] = value
        return headers
