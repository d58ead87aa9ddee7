"""Polite fetching: robots.txt (RFC 9309) and a rate limit for each host."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from urllib.parse import urljoin, urlsplit

from django.conf import settings
from protego import Protego

from ingest.collect.fetch.client import MIB, FetchResult, fetch
from ingest.collect.fetch.exceptions import FetchFailed
from ingest.collect.fetch.exchanges import Exchange
from ingest.text.charsets import decode
from ingest.warc.urls import host_of, typed_url

AGENT = "Hramba"
SECONDS_FOR_A_FETCH = 20
MAX_BYTES = 10 * MIB
MAX_ROBOTS_BYTES = 512 * 1024
MAX_ROBOTS_REDIRECTS = 5
MAX_CRAWL_DELAY = 60


class CrawlStopped(Exception):
    """The harvest is ending."""


class RobotsDisallowed(Exception):
    """A host's robots.txt forbids the request, or could not be had."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, detail


@dataclass(slots=True)
class _Host:
    lock: threading.Lock = field(default_factory=threading.Lock)
    last_answered: float = float("-inf")


class HostThrottle:
    """One request to a host at a time, with a pause after it. All of a harvest's threads share it."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.stopping = seconds, threading.Event()
        self._hosts: dict[str, _Host] = {}

    @contextmanager
    def turn(self, url: str, asked_seconds: float) -> Iterator[None]:
        host = self._hosts.setdefault(urlsplit(url).netloc.removeprefix("www."), _Host())
        with host.lock:
            if self.stopping.wait(max(0, host.last_answered + max(self.seconds, asked_seconds) - time.monotonic())):
                raise CrawlStopped
            try:
                yield
            finally:
                host.last_answered = time.monotonic()


class PoliteFetcher:
    """A fetcher for one domain that obeys robots.txt and passes each exchange to `keep`."""

    def __init__(self, throttle: HostThrottle, keep: Callable[[Exchange], None]) -> None:
        self._throttle, self._keep = throttle, keep
        self._cookies = CookieJar()
        self._robots: dict[str, Protego | RobotsDisallowed] = {}
        self._asked: set[str] = set()

    def get(self, url: str) -> FetchResult:
        """Make one request, and follow no redirect. Raises `RobotsDisallowed` or `FetchFailed`."""
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            self._robots[address] = self._read_robots(address)
        robots = self._robots[address]
        if isinstance(robots, RobotsDisallowed):
            raise RobotsDisallowed(robots.cause, robots.detail)
        delay = robots.crawl_delay(AGENT) or 0
        # A host that asks for a longer pause than we can wait gets one request.
        if not robots.can_fetch(url, AGENT) or (delay > MAX_CRAWL_DELAY and address in self._asked):
            raise RobotsDisallowed("robots")
        self._asked.add(address)
        return self._fetch(url, MAX_BYTES, delay if delay <= MAX_CRAWL_DELAY else 0)

    def _read_robots(self, url: str) -> Protego | RobotsDisallowed:
        for _ in range(MAX_ROBOTS_REDIRECTS + 1):
            try:
                fetched = self._fetch(url, MAX_ROBOTS_BYTES, 0)
            except FetchFailed as failure:
                return RobotsDisallowed(failure.cause)
            target = fetched.answer.redirect
            # Many sites send every unknown address to their home page.
            if not (host_of(target) and "robots" in target.lower()):
                break
            url = typed_url(target)
        if fetched.status >= 500 or fetched.status == 429:
            return RobotsDisallowed("robots_status", str(fetched.status))
        return Protego.parse(decode(fetched.body) if fetched.status < 300 else "")

    def _fetch(self, url: str, max_bytes: int, delay: float) -> FetchResult:
        with self._throttle.turn(url, delay):
            fetched = fetch(
                url,
                seconds=SECONDS_FOR_A_FETCH,
                max_bytes=max_bytes,
                cut=True,
                headers={"From": settings.HRAMBA_CONTACT} if settings.HRAMBA_CONTACT else {},
                cookies=self._cookies,
                follow=lambda url: False,
            )
        self._keep(fetched.answer)
        return fetched
