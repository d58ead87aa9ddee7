"""The views that serve payloads: as captured, or rewritten for the still view."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from ingest.archive.models import Capture
from ingest.archive.payloads import Payload
from ingest.warc.urls import url_key
from perma.replay.exceptions import CaptureNotFound
from perma.replay.fragments import clean_fragment
from perma.replay.media_types import UNKNOWN, MediaKind, kind_of, media_type_of
from perma.replay.quotes import MAX_QUOTE_LENGTH
from perma.replay.resolver import time_meant
from perma.replay.still_view import WHOLE_PAGE, CitedPassage, still_page, still_style, still_text
from perma.replay.url_rewriter import UrlRole
from portal.common.permissions import PortalRequest
from portal.replay import paths
from portal.replay.error_pages import explains_in_plain_text
from portal.replay.ranges import WITHOUT_BODY, payload_response, status_of
from portal.replay.replay_request import ReplayRequest, asked_url
from portal.replay.sandbox import sandboxed
from portal.replay.views.memento import add_memento_headers

MODES = {UrlRole.FRAME: paths.STILL, UrlRole.STYLE: paths.STYLE}
MAX_ORIGINAL_HEADERS = 1200
HEADER_NAME = re.compile("[A-Za-z0-9-]+")
PRINTABLE = "".join(map(chr, range(32, 127)))
RUN_AS_CODE = ("script", "serviceworker", "sharedworker", "worker")


@dataclass(frozen=True, slots=True)
class StillPaths:
    """The paths that a still view leads to, at one time. Links leave the prefix, to open under a banner."""

    prefix: str
    digits: str

    def __call__(self, url: str, role: UrlRole) -> str:
        if role is UrlRole.LINK:
            return paths.archive_path(self.digits, url)
        return paths.archive_path(self.digits, url, MODES.get(role, paths.MEDIA), self.prefix)


@require_safe
@explains_in_plain_text
def payload(request: PortalRequest, digits: str, rest: str, **where: str) -> HttpResponseBase:
    replay, url = ReplayRequest(request, **where), asked_url(request, rest)
    return _as_captured(replay, replay.find(digits, url))


@require_safe
@explains_in_plain_text
def payload_for_scripts(request: PortalRequest, digits: str, rest: str, **where: str) -> HttpResponseBase:
    """Serve a payload to the interactive view, whose scripts may add other cache busters than in the crawl."""
    replay, url, time = ReplayRequest(request, **where), asked_url(request, rest), time_meant(digits[:14])
    try:
        return _as_captured(replay, replay.resolver.find(url, time))
    except CaptureNotFound:
        if (variant := replay.resolver.variant(url, time)) is None:
            raise
        return _as_captured(replay, variant)


@require_safe
@explains_in_plain_text
def payload_by_id(request: PortalRequest, capture_id: str) -> HttpResponseBase:
    replay = ReplayRequest(request)
    return _as_captured(replay, replay.resolver.with_id(capture_id))


@require_safe
@explains_in_plain_text
def still(request: PortalRequest, digits: str, mode: str, rest: str, **where: str) -> HttpResponseBase:
    replay, url, time = ReplayRequest(request, **where), asked_url(request, rest), time_meant(digits[:14])
    capture = replay.resolver.redirect_chain(replay.of_route(replay.resolver.find(url, time), digits), time)[-1]
    if capture.redirect:
        raise CaptureNotFound(capture.redirect)
    return _rewritten(replay, capture, mode, digits[:14])


@require_safe
@explains_in_plain_text
def frozen_page(request: PortalRequest, code: str) -> HttpResponseBase:
    replay = ReplayRequest(request, code)
    cited = replay.cited()
    capture = replay.resolver.redirect_chain(cited, cited.time)[-1]
    passage = CitedPassage(request.GET.get("quote", "")[:MAX_QUOTE_LENGTH], clean_fragment(request.GET.get("at", "")))
    return _rewritten(replay, capture, paths.STILL, cited.timestamp, passage)


def _as_captured(replay: ReplayRequest, capture: Capture) -> HttpResponseBase:
    chain = replay.resolver.redirect_chain(capture, capture.time)
    if not chain[-1].redirect and chain[-1].urlkey == capture.urlkey:
        capture = chain[-1]
    opened = _opened(replay, capture)
    content_type = _header_value(opened.headers.get("Content-Type"))[:200] or media_type_of(opened)
    response = payload_response(
        replay.request, opened, UNKNOWN if "multipart" in content_type.lower() else content_type
    )
    is_loop = chain[-1].redirect and url_key(chain[-1].redirect) in {step.urlkey for step in chain}
    prefix = replay.prefix(with_token=False)
    if capture.redirect and not is_loop:
        response["Location"] = paths.archive_path(capture.timestamp, capture.redirect, paths.PAYLOAD, prefix)
    room = MAX_ORIGINAL_HEADERS
    for name, value in opened.headers:
        name, value = f"X-Archive-Orig-{name}", _header_value(value)
        if HEADER_NAME.fullmatch(name) and len(name) + len(value) <= room:
            response[name], room = value, room - len(name) - len(value)
    add_memento_headers(response, replay.request, capture)
    return sandboxed(response, replay, capture)


def _rewritten(
    replay: ReplayRequest, capture: Capture, mode: str, digits: str, passage: CitedPassage = WHOLE_PAGE
) -> HttpResponseBase:
    if mode not in (paths.MEDIA, paths.STYLE):
        capture = replay.resolver.rendered_form(capture)
    opened, prefix = _opened(replay, capture), ""
    media_type = media_type_of(opened)
    kind = kind_of(media_type)
    if mode == paths.MEDIA or opened.status in WITHOUT_BODY:
        response = payload_response(replay.request, opened, media_type)
    elif mode == paths.STYLE:
        prefix = replay.prefix(with_token=replay.sees_more_than_public)
        response = _text(still_style(opened, capture.url, StillPaths(prefix, digits)), "text/css", opened)
    elif kind is MediaKind.PAGE:
        prefix = replay.prefix(with_token=replay.sees_more_than_public)
        html = still_page(opened, capture.url, StillPaths(prefix, digits), replay.resolver.held, passage)
        response = _text(html, "text/html", opened)
    elif kind is MediaKind.TEXT:
        response = _text(still_text(opened), "text/plain", opened)
    else:
        response = payload_response(replay.request, opened, media_type)
    add_memento_headers(response, replay.request, capture)
    return sandboxed(response, replay, capture, prefix)


def _opened(replay: ReplayRequest, capture: Capture) -> Payload:
    headers = replay.request.headers
    # The portal's pages may run scripts from their own origin, where archived scripts are served too.
    if headers.get("Sec-Fetch-Dest") in RUN_AS_CODE or "Service-Worker" in headers:
        raise PermissionDenied(_("Archived scripts run only in the interactive view."))
    return replay.resolver.open(capture)


def _text(text: str, media_type: str, opened: Payload) -> HttpResponse:
    status = 200 if opened.status == 206 else status_of(opened)
    return HttpResponse(text.encode(errors="replace"), f"{media_type}; charset=utf-8", status)


def _header_value(text: str) -> str:
    return quote(text, safe=PRINTABLE, errors="replace").strip()
