"""The recorder, which fetches a page's requests within one snapshot's limits and keeps each exchange."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from ingest.collect.fetch.client import FetchResult
from ingest.collect.fetch.exchanges import Exchange, FetchRequest, exchange
from ingest.exceptions import Refusal
from ingest.warc.urls import normal_url, typed_url

MAX_REQUESTS = 2000
DROPPED_HEADERS = {"range", "if-range", "if-none-match", "if-modified-since"}
"""Range and conditional headers, since a 206 or 304 response could not be replayed."""


@dataclass(slots=True)
class RequestSpan:
    """When a request was in flight, by `time.monotonic`."""

    path: str
    """Its URL without the query."""
    began: float
    ended: float | None = None


class SnapshotRecorder:
    def __init__(self, first: FetchResult, headers: Mapping[str, str], *, deadline: float, max_bytes: int) -> None:
        self.deadline, self.incomplete = deadline, False
        self._headers, self._max_bytes = headers, max_bytes
        self._exchanges = list(first.exchanges)
        # These are replayed to the browser, so that a single-use address is requested only once.
        self._prefetched = list(first.exchanges)
        self._bytes_left = max_bytes - sum(len(answer.body) for answer in first.exchanges)
        self._requests = 0
        self._spans: list[RequestSpan] = []
        self._lock = threading.Lock()

    @property
    def exchanges(self) -> list[Exchange]:
        with self._lock:
            return list(self._exchanges)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def spans(self) -> list[RequestSpan]:
        """The requests so far, but for event streams, which never end."""
        with self._lock:
            return list(self._spans)

    def last_answer(self, url: str) -> Exchange | None:
        wanted = normal_url(url)
        answers = (answer for answer in reversed(self.exchanges) if normal_url(answer.request.url) == wanted)
        return next((answer for answer in answers if answer.request.method == "GET"), None)

    def answer(self, request: FetchRequest) -> Exchange:
        """Answer a browser's request, from the first fetch if it repeats that one."""
        with self._lock:
            if self._prefetched and normal_url(self._prefetched[0].request.url) == normal_url(request.url):
                return self._prefetched.pop(0)
        return self.record(request)

    def record(self, request: FetchRequest) -> Exchange:
        with self._lock:
            self._requests += 1
            if self._requests > MAX_REQUESTS:
                self.incomplete = True
                raise Refusal(_("The page makes more than %(limit)d requests.") % {"limit": MAX_REQUESTS})
            span = RequestSpan(request.url.partition("?")[0], time.monotonic())
            if not any(value == "text/event-stream" for _name, value in request.headers):
                self._spans.append(span)
        try:
            answer = exchange(
                self._with_own_headers(request), deadline=self.deadline, max_bytes=self._max_bytes, spend=self._spend
            )
            return self._keep(answer)
        finally:
            span.ended = time.monotonic()

    def _with_own_headers(self, request: FetchRequest) -> FetchRequest:
        dropped = DROPPED_HEADERS | {name.lower() for name in self._headers}
        headers = [(name, value) for name, value in request.headers if name.lower() not in dropped]
        return replace(request, url=typed_url(request.url), headers=[*self._headers.items(), *headers])

    def _spend(self, size: int) -> bool:
        with self._lock:
            self._bytes_left -= size
            return self._bytes_left >= 0

    def _keep(self, answer: Exchange) -> Exchange:
        with self._lock:
            if answer.truncated and not answer.redirect:
                self._bytes_left += len(answer.body)
                self.incomplete |= answer.truncated == "length"
                raise Refusal(_("Only a part of %(url)s came.") % {"url": answer.request.url})
            if not any(_is_duplicate(answer, earlier) for earlier in self._exchanges):
                self._exchanges.append(answer)
        return answer


def _is_duplicate(first: Exchange, second: Exchange) -> bool:
    requests = [(answer.request.url, answer.request.method, answer.request.body) for answer in (first, second)]
    return requests[0] == requests[1] and (first.status, first.body) == (second.status, second.body)
