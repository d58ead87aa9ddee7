"""Memento (RFC 7089): the TimeGate, the TimeMap, and the headers of a memento."""

from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import format_datetime, parsedate_to_datetime
from itertools import groupby

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from ingest.archive.lookup import captures_of
from ingest.archive.models import SENT, Capture
from ingest.exceptions import Refusal
from ingest.warc.timestamps import timestamp_of
from ingest.warc.urls import ascii_url
from perma.replay.resolver import CaptureResolver
from perma.replay.timeline import AdjacentCaptures, neighbours_of
from portal.common.permissions import PortalRequest
from portal.replay import paths
from portal.replay.error_pages import explains_absence
from portal.replay.replay_request import asked_url

LINK_FORMAT = "application/link-format"
MAX_LINK_HEADER = 2500
"""A longer Link header, with the other headers, overflows a reverse proxy's default buffer."""


@require_safe
@explains_absence
def timegate(request: PortalRequest, rest: str, mode: str | None = None) -> HttpResponse:
    url = asked_url(request, rest)
    capture = CaptureResolver(request.policy).find(url, _accepted_time(request))
    links = _links(request, url, capture, neighbours_of(capture, url, request.policy))
    location = _origin(request) + paths.replay_path(capture, mode or "")
    return HttpResponse(status=302, headers={"Location": location, "Vary": "accept-datetime", "Link": links})


@require_safe
@explains_absence
def timemap(request: PortalRequest, rest: str) -> StreamingHttpResponse:
    url = asked_url(request, rest)
    captures = captures_of(url, request.policy.about_url(url).captures().filter(SENT))
    first, last = captures.first(), captures.last()
    if first is None or last is None:
        first = last = CaptureResolver(request.policy).find(url, timezone.now())  # Raises with the reason.
    lines = _timemap_lines(_origin(request), url, captures, first.time, last.time)
    return StreamingHttpResponse(lines, content_type=LINK_FORMAT)


def add_memento_headers(
    response: HttpResponseBase, request: HttpRequest, capture: Capture, neighbours: AdjacentCaptures | None = None
) -> None:
    response["Memento-Datetime"] = _http_date(capture.sent_at)
    response["Link"] = _links(request, paths.lookup_url(capture), capture, neighbours)


def _accepted_time(request: HttpRequest) -> datetime:
    text = request.headers.get("Accept-Datetime")
    try:
        time = parsedate_to_datetime(text) if text else timezone.now()
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise Refusal(_("Accept-Datetime must be a date such as Wed, 25 Dec 2019 09:30:00 GMT.")) from None


def _links(request: HttpRequest, url: str, capture: Capture, neighbours: AdjacentCaptures | None) -> str:
    origin = _origin(request)
    links = [*_original_links(origin, url), f'<{origin}{paths.timemap_path(url)}>; rel="timemap"; type="{LINK_FORMAT}"']
    relations: dict[Capture, list[str]] = {capture: []}
    if neighbours:
        steps = (neighbours.first, neighbours.previous, neighbours.next, neighbours.last)
        for name, step in zip(("first", "prev", "next", "last"), steps, strict=True):
            if step:
                relations.setdefault(step, []).append(name)
    links += [_memento(origin + paths.replay_path(step), step.sent_at, names) for step, names in relations.items()]
    while len(links) > 1 and sum(map(len, links)) > MAX_LINK_HEADER:
        links.pop()
    return ", ".join(links)


def _timemap_lines(
    origin: str, url: str, captures: QuerySet[Capture], first: datetime, last: datetime
) -> Iterator[str]:
    period = f'from="{_http_date(first)}"; until="{_http_date(last)}"'
    own = f'<{origin}{paths.timemap_path(url)}>; rel="self"; type="{LINK_FORMAT}"; {period}'
    yield ",\n".join([*_original_links(origin, url), own])
    ends = {"first": timestamp_of(first), "last": timestamp_of(last)}
    rows = captures.only("url", "time", "method", "key", "key_rest", "record_type", "refers_to").iterator()
    for path, same in groupby(rows, key=paths.replay_path):
        capture = next(same)
        names = [name for name, timestamp in list(ends.items()) if timestamp == capture.timestamp and ends.pop(name)]
        yield f",\n{_memento(origin + path, capture.time, names)}"
    yield "\n"


def _original_links(origin: str, url: str) -> list[str]:
    return [f'<{ascii_url(url)}>; rel="original"', f'<{origin}{paths.timegate_path(url)}>; rel="timegate"']


def _memento(address: str, time: datetime, names: list[str]) -> str:
    return f'<{address}>; rel="{" ".join([*names, "memento"])}"; datetime="{_http_date(time)}"'


def _origin(request: HttpRequest) -> str:
    return f"{request.scheme}://{request.get_host()}"


def _http_date(time: datetime) -> str:
    return format_datetime(time.astimezone(UTC), usegmt=True)
