"""Fetches what a page asks for, within one snapshot's limits, and keeps each answer."""

import threading
import time
from collections.abc import Mapping
from dataclasses import replace

from django.utils.translation import gettext as _

from ingest.collect.fetch.client import FetchResult
from ingest.collect.fetch.exchanges import Exchange, FetchRequest, exchange
from ingest.exceptions import Refusal
from ingest.warc.urls import normal_url, typed_url

MAX_REQUESTS = 2000
WHOLE_ANSWERS_ONLY = {"range", "if-range", "if-none-match", "if-modified-since"}
"""A part of a file, or word that it is unchanged, could not be replayed."""


class SnapshotRecorder:
    def __init__(self, first: FetchResult, headers: Mapping[str, str], *, deadline: float, max_bytes: int) -> None:
        self.deadline, self.incomplete = deadline, False
        self._headers, self._max_bytes = headers, max_bytes
        self._kept = list(first.exchanges)
        # The browser is given these again, so that an address which works only once is asked only once.
        self._unplayed = list(first.exchanges)
        self._room = max_bytes - sum(len(one.body) for one in first.exchanges)
        self._asked, self._open, self._active_at = 0, 0, time.monotonic()
        self._lock = threading.Lock()

    @property
    def exchanges(self) -> list[Exchange]:
        with self._lock:
            return list(self._kept)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def quiet_since(self) -> float | None:
        """When the last request ended, or None while one is open."""
        return None if self._open else self._active_at

    def last_answer(self, url: str) -> Exchange | None:
        wanted = normal_url(url)
        found = (one for one in reversed(self.exchanges) if normal_url(one.request.url) == wanted)
        return next((one for one in found if one.request.method == "GET"), None)

    def answer(self, request: FetchRequest) -> Exchange:
        with self._lock:
            if self._unplayed and normal_url(self._unplayed[0].request.url) == normal_url(request.url):
                return self._unplayed.pop(0)
        return self.record(request)

    def record(self, request: FetchRequest) -> Exchange:
        with self._lock:
            self._asked += 1
            if self._asked > MAX_REQUESTS:
                self.incomplete = True
                raise Refusal(_("The page makes more than %(limit)d requests.") % {"limit": MAX_REQUESTS})
            self._open += 1
        try:
            answer = exchange(self._ours(request), deadline=self.deadline, max_bytes=self._max_bytes, spend=self._spend)
            return self._keep(answer)
        finally:
            with self._lock:
                self._open, self._active_at = self._open - 1, time.monotonic()

    def _ours(self, request: FetchRequest) -> FetchRequest:
        dropped = WHOLE_ANSWERS_ONLY | {name.lower() for name in self._headers}
        headers = [(name, value) for name, value in request.headers if name.lower() not in dropped]
        return replace(request, url=typed_url(request.url), headers=[*self._headers.items(), *headers])

    def _spend(self, size: int) -> bool:
        with self._lock:
            self._room -= size
            return self._room >= 0

    def _keep(self, answer: Exchange) -> Exchange:
        with self._lock:
            if answer.truncated:
                self._room += len(answer.body)
                self.incomplete |= answer.truncated == "length"
                raise Refusal(_("Only a part of %(url)s came.") % {"url": answer.request.url})
            if not any(_says_the_same(answer, earlier) for earlier in self._kept):
                self._kept.append(answer)
        return answer


def _says_the_same(one: Exchange, other: Exchange) -> bool:
    asked = [(each.request.url, each.request.method, each.request.body) for each in (one, other)]
    return asked[0] == asked[1] and (one.status, one.body) == (other.status, other.body)
