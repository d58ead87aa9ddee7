"""The pages about captures: a capture under its banner, a URL's timeline, and a capture's details."""

from django.conf import settings
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.dates import MONTHS, MONTHS_3
from django.views.decorators.http import require_safe

from ingest.archive.lookup import captures_of
from ingest.archive.models import SENT
from ingest.warc.timestamps import parse_timestamp
from perma.replay.details import details_of
from perma.replay.pdf_printer import is_convertible
from perma.replay.resolver import CaptureResolver, time_meant
from perma.replay.timeline import MAX_LISTED, counts_by_month, entries_between, neighbours_of
from portal.common.permissions import PortalRequest
from portal.replay import paths
from portal.replay.error_pages import explains_absence
from portal.replay.frames import frame_of, framing
from portal.replay.replay_request import ReplayRequest, asked_url
from portal.replay.views.memento import add_memento_headers


@require_safe
@explains_absence
def banner(request: PortalRequest, digits: str, rest: str, mode: str = "") -> HttpResponse:
    replay, url = ReplayRequest(request), asked_url(request, rest)
    first = replay.find(digits, url)
    capture = replay.resolver.redirect_chain(first, time_meant(digits[:14]))[-1]
    if capture.redirect:
        response = render(request, "replay/redirect.html", {"capture": first, "target": capture.redirect})
        add_memento_headers(response, request, first)
        return response
    if capture.urlkey != first.urlkey:
        return HttpResponseRedirect(paths.replay_path(capture, mode))
    frame = frame_of(replay, capture, interactive=bool(mode))
    neighbours = neighbours_of(capture, paths.lookup_url(capture), request.policy)
    # A service worker starts only inside a frame of the same site, but a session would not follow to another host.
    same_site = "" if request.user.is_authenticated else settings.HRAMBA_BASE_URL
    context = {
        "capture": capture,
        "url": paths.lookup_url(capture),
        "frame": frame,
        "mode": mode if frame.running else "",
        "neighbours": neighbours,
        "interactive": same_site + paths.replay_path(capture, paths.INTERACTIVE),
        "routes": {route: paths.replay_path(other, mode) for route, other in replay.resolver.routes(capture).items()},
        "replay_origin": settings.HRAMBA_REPLAY_URL,
    }
    response = render(request, "replay/banner.html", context)
    add_memento_headers(response, request, capture, neighbours)
    return framing(response, frame)


@require_safe
@explains_absence
def timeline(request: PortalRequest, period: str, rest: str) -> HttpResponse:
    url = asked_url(request, rest)
    captures = captures_of(url, request.policy.about_url(url).captures().filter(SENT))
    years = counts_by_month(captures)
    if not years:
        CaptureResolver(request.policy).find(url, timezone.now())  # Raises with the reason.
    entries = entries_between(captures, parse_timestamp(period or "0001"), parse_timestamp(period or "9999", end=True))
    changed = {(entry.capture.time.year, entry.capture.time.month) for entry in entries if entry.changed}
    context = {
        "url": url,
        "period": period,
        "total": sum(map(sum, years.values())),
        "first": captures.first(),
        "last": captures.last(),
        "month_names": [(MONTHS_3[month], MONTHS[month]) for month in range(1, 13)],
        "years": [
            (year, [(f"{year:04}{month:02}", count, (year, month) in changed) for month, count in enumerate(counts, 1)])
            for year, counts in reversed(years.items())
        ],
        "entries": entries[::-1],
        "is_cut": len(entries) == MAX_LISTED,
    }
    return render(request, "replay/timeline.html", context)


@require_safe
@explains_absence
def capture_details(request: PortalRequest, capture_id: str) -> HttpResponse:
    capture = CaptureResolver(request.policy).with_id(capture_id)
    context = {
        "capture": capture,
        "details": details_of(capture, request.policy),
        "convertible": is_convertible(capture),
    }
    return render(request, "replay/capture.html", context)
