"""Serves captures themselves: as they were, or rewritten for the still view."""

import re
from urllib.parse import quote

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from ingest.archive.models import Capture
from ingest.archive.payloads import Payload
from ingest.warc.urls import url_key
from perma.replay.exceptions import CaptureNotFound
from perma.replay.media_types import UNKNOWN, MediaKind, kind_of, media_type_of
from perma.replay.resolver import time_meant
from perma.replay.still_view import still_page, still_style, still_text
from perma.replay.url_rewriter import Place, UrlRole
from portal.common.permissions import PortalRequest
from portal.replay import paths
from portal.replay.error_pages import explains_plainly
from portal.replay.ranges import WITHOUT_BODY, payload_response, status_of
from portal.replay.replay_request import ReplayRequest, asked_url
from portal.replay.sandbox import sandboxed
from portal.replay.views.memento import mark_memento

MODES = {UrlRole.FRAME: paths.STILL, UrlRole.STYLE: paths.STYLE}
MAX_ORIGINAL_HEADERS = 1200
HEADER_NAME = re.compile("[A-Za-z0-9-]+")
PRINTABLE = "".join(map(chr, range(32, 127)))
RUN_AS_CODE = ("script", "serviceworker", "sharedworker", "worker")


@require_safe
@explains_plainly
def payload(request: PortalRequest, digits: str, rest: str, **where: str) -> HttpResponseBase:
    visit, url = ReplayRequest(request, **where), asked_url(request, rest)
    return _as_captured(visit, visit.find(digits, url))


@require_safe
@explains_plainly
def payload_for_scripts(request: PortalRequest, digits: str, rest: str, **where: str) -> HttpResponseBase:
    """The same for the interactive view, whose scripts never ask for quite what they asked the crawler for."""
    visit, url, time = ReplayRequest(request, **where), asked_url(request, rest), time_meant(digits[:14])
    try:
        return _as_captured(visit, visit.holdings.find(url, time))
    except CaptureNotFound:
        if (variant := visit.holdings.variant(url, time)) is None:
            raise
        return _as_captured(visit, variant)


@require_safe
@explains_plainly
def payload_by_id(request: PortalRequest, capture_id: str) -> HttpResponseBase:
    visit = ReplayRequest(request)
    return _as_captured(visit, visit.holdings.with_id(capture_id))


@require_safe
@explains_plainly
def still(request: PortalRequest, digits: str, mode: str, rest: str, **where: str) -> HttpResponseBase:
    visit, url, time = ReplayRequest(request, **where), asked_url(request, rest), time_meant(digits[:14])
    capture = visit.holdings.way_from(visit.holdings.find(url, time), time)[-1]
    if capture.redirect:
        raise CaptureNotFound(capture.redirect)
    return _rewritten(visit, capture, mode, digits[:14])


@require_safe
@explains_plainly
def frozen_page(request: PortalRequest, code: str) -> HttpResponseBase:
    visit = ReplayRequest(request, code)
    cited = visit.cited()
    capture = visit.holdings.way_from(cited, cited.time)[-1]
    return _rewritten(visit, capture, paths.STILL, cited.timestamp, request.GET.get("quote", ""))


def _as_captured(visit: ReplayRequest, capture: Capture) -> HttpResponseBase:
    way = visit.holdings.way_from(capture, capture.time)
    if not way[-1].redirect and way[-1].urlkey == capture.urlkey:
        capture = way[-1]
    opened = _opened(visit, capture)
    content_type = _header_value(opened.headers.get("Content-Type"))[:200] or media_type_of(opened)
    response = payload_response(visit.request, opened, UNKNOWN if "multipart" in content_type.lower() else content_type)
    is_loop = way[-1].redirect and url_key(way[-1].redirect) in {step.urlkey for step in way}
    prefix = visit.prefix(with_pass=False)
    if capture.redirect and not is_loop:
        response["Location"] = paths.archive_path(capture.timestamp, capture.redirect, paths.PAYLOAD, prefix)
    room = MAX_ORIGINAL_HEADERS
    for name, value in opened.headers:
        name, value = f"X-Archive-Orig-{name}", _header_value(value)
        if HEADER_NAME.fullmatch(name) and len(name) + len(value) <= room:
            response[name], room = value, room - len(name) - len(value)
    mark_memento(response, visit.request, capture)
    return sandboxed(response, visit, capture)


def _rewritten(visit: ReplayRequest, capture: Capture, mode: str, digits: str, passage: str = "") -> HttpResponseBase:
    if mode not in (paths.MEDIA, paths.STYLE):
        capture = visit.holdings.still_form(capture)
    opened, prefix = _opened(visit, capture), ""
    media_type = media_type_of(opened)
    kind = kind_of(media_type)
    if mode == paths.MEDIA or opened.status in WITHOUT_BODY:
        response = payload_response(visit.request, opened, media_type)
    elif mode == paths.STYLE:
        prefix = visit.prefix(with_pass=visit.sees_more)
        response = _text(still_style(opened, capture.url, _place(prefix, digits)), "text/css", opened)
    elif kind is MediaKind.PAGE:
        prefix = visit.prefix(with_pass=visit.sees_more)
        html = still_page(opened, capture.url, _place(prefix, digits), visit.holdings.held, passage)
        response = _text(html, "text/html", opened)
    elif kind is MediaKind.TEXT:
        response = _text(still_text(opened), "text/plain", opened)
    else:
        response = payload_response(visit.request, opened, media_type)
    mark_memento(response, visit.request, capture)
    return sandboxed(response, visit, capture, prefix)


def _opened(visit: ReplayRequest, capture: Capture) -> Payload:
    headers = visit.request.headers
    # The portal's pages may run scripts from their own origin, and these are at that origin too.
    if headers.get("Sec-Fetch-Dest") in RUN_AS_CODE or "Service-Worker" in headers:
        raise PermissionDenied(_("Archived scripts run only in the interactive view."))
    return visit.holdings.open(capture)


def _place(prefix: str, digits: str) -> Place:
    def place(url: str, use: UrlRole) -> str:
        if use is UrlRole.LINK:
            return paths.archive_path(digits, url)
        return paths.archive_path(digits, url, MODES.get(use, paths.MEDIA), prefix)

    return place


def _text(text: str, media_type: str, opened: Payload) -> HttpResponse:
    status = 200 if opened.status == 206 else status_of(opened)
    return HttpResponse(text.encode(errors="replace"), f"{media_type}; charset=utf-8", status)


def _header_value(text: str) -> str:
    return quote(text, safe=PRINTABLE, errors="replace").strip()
