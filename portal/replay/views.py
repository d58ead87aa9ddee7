"""The pages about captures: one under its banner, all of an address, and the details of one."""

from django.conf import settings
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.dates import MONTHS, MONTHS_3
from django.views.decorators.http import require_safe

from ingest.archive.lookup import captures_of
from ingest.archive.models import SENT
from ingest.archive.times import parse_timestamp
from perma.replay.details import details_of
from perma.replay.history import MAX_LISTED, counts_by_month, entries_between, neighbours_of
from perma.replay.holdings import Holdings, time_meant
from perma.replay.printing import is_convertible
from portal.permissions import Request
from portal.replay import addresses
from portal.replay.absences import explains_absence
from portal.replay.frames import frame_of, framing
from portal.replay.memento import mark_memento
from portal.replay.visits import Visit, asked_url


@require_safe
@explains_absence
def banner(request: Request, digits: str, rest: str, mode: str = "") -> HttpResponse:
    visit, url = Visit(request), asked_url(request, rest)
    first = visit.find(digits, url)
    capture = visit.holdings.way_from(first, time_meant(digits[:14]))[-1]
    if capture.redirect:
        response = render(request, "replay/redirect.html", {"capture": first, "target": capture.redirect})
        mark_memento(response, request, first)
        return response
    if capture.urlkey != first.urlkey:
        return HttpResponseRedirect(addresses.replay_path(capture, mode))
    frame = frame_of(visit, capture, interactive=bool(mode))
    neighbours = neighbours_of(capture, addresses.lookup_url(capture), request.policy)
    # A worker starts only inside a frame of the same site, but a session would not follow to another host.
    same_site = "" if request.user.is_authenticated else settings.HRAMBA_BASE_URL
    context = {
        "capture": capture,
        "url": addresses.lookup_url(capture),
        "frame": frame,
        "mode": mode if frame.running else "",
        "neighbours": neighbours,
        "interactive": same_site + addresses.replay_path(capture, addresses.INTERACTIVE),
        "replay_origin": settings.HRAMBA_REPLAY_URL,
    }
    response = render(request, "replay/banner.html", context)
    mark_memento(response, request, capture, neighbours)
    return framing(response, frame)


@require_safe
@explains_absence
def timeline(request: Request, period: str, rest: str) -> HttpResponse:
    url = asked_url(request, rest)
    captures = captures_of(url, request.policy.captures().filter(SENT))
    years = counts_by_month(captures)
    if not years:
        Holdings(request.policy).find(url, timezone.now())  # It raises, and says why.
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
def capture_details(request: Request, capture_id: str) -> HttpResponse:
    capture = Holdings(request.policy).with_id(capture_id)
    context = {
        "capture": capture,
        "details": details_of(capture, request.policy),
        "convertible": is_convertible(capture),
    }
    return render(request, "replay/capture.html", context)
