"""The pages and downloads at a permanent link."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header, http_date
from django.utils.translation import get_language
from django.views.decorators.http import require_http_methods, require_safe

from ingest.archive.models import Capture
from ingest.metadata.statements import Element, values_of
from ingest.warc.streams import DamagedData
from ingest.warc.urls import ascii_url
from perma.citations.exports import EXPORTS, meta_tags, robust_link
from perma.citations.styles import LANGUAGES, citations
from perma.citations.works import CitedWork
from perma.links import text_input
from perma.links.actions import why_not_deletable
from perma.links.capture_links import cite_capture, link_to
from perma.links.codes import MistypedCode
from perma.links.integrity import link_fixity
from perma.links.lookup import base_is_local, manages, may_open
from perma.links.other_captures import later_difference, still_public
from perma.links.own_citations import is_kept, keep_link
from perma.links.problems import problem_of
from perma.links.snapshot_files import PRINT, SCREENSHOT, pictures_of
from perma.lists.pinpoints import MAX_PINPOINT, typed_pinpoint
from perma.lists.publishing import find_publication
from perma.models import Link
from perma.replay.exceptions import absence_of
from perma.replay.quotes import MAX_QUOTE_LENGTH
from portal.accounts.rate_limits import RateLimit, client_key
from portal.citing.link_access import LinkClosed, OpenedLink, link_by_code, open_link, require_visible, with_notices
from portal.citing.views.own_citations import own_work
from portal.common.downloads import download
from portal.common.permissions import PortalRequest
from portal.replay.frames import framing, frozen_frame
from portal.replay.paths import replay_path, timeline_path
from portal.templatetags.portal import language_name, readable_day

CITING = RateLimit("citing", 300, timedelta(hours=1))
PICTURES = {"screenshot.png": SCREENSHOT, "print.pdf": PRINT}
SHOWN_ELEMENTS = (Element.TITLE, Element.CREATOR, Element.PUBLISHER, Element.DATE, Element.SUBJECT, Element.LANGUAGE)
MAX_VALUES_SHOWN = 8
IN_QUOTATION_MARKS = re.compile('^[»„“"]([^»«„“”"]+)[«“”"]$')
"""The page sets a quotation in marks of its own."""


@require_safe
@with_notices
def find(request: PortalRequest) -> HttpResponseBase:
    if not request.GET.get("code", "").strip():
        return render(request, "citing/closed.html")
    return _to_list(request.GET["code"]) or redirect("permalink", link_by_code(request.GET["code"]).code)


@require_safe
@with_notices
def permalink(request: PortalRequest, code: str) -> HttpResponseBase:
    try:
        link = link_by_code(code)
    except LinkClosed:
        if to_list := _to_list(code):
            return to_list
        raise
    if code != link.code:
        return redirect(reverse("permalink", args=[link.code], query=request.GET), permanent=True)
    if link.state == Link.State.PENDING:
        require_visible(link, request.policy)
        waiting = render(request, "citing/pending.html", {"link": link}, status=202)
        waiting["Refresh"] = "1"
        return waiting
    opened = open_link(link, request.policy)
    context = _record_context(request, opened) | _replay_context(request, opened)
    context["quote_address"] = context["work"].passage_link
    response = render(request, "citing/link.html", context)
    response["Link"] = f'<{ascii_url(opened.page.url)}>; rel="original", <{link.address}>; rel="cite-as"'
    response["Memento-Datetime"] = http_date(opened.page.time.timestamp())
    return framing(response, context["frame"]) if "frame" in context else response


@require_safe
@with_notices
def picture(request: PortalRequest, code: str, name: str) -> HttpResponseBase:
    opened = open_link(link_by_code(code), request.policy)
    opened.require_readable()
    body = pictures_of(opened.page).get(PICTURES[name]) if opened.link.method == Link.Method.BROWSER else None
    if body is None:
        raise Http404
    disposition = content_disposition_header(PICTURES[name] == PRINT, f"{opened.link.code}-{name}") or ""
    return HttpResponse(body, content_type=PICTURES[name], headers={"Content-Disposition": disposition})


@require_safe
@with_notices
def citation(request: PortalRequest, code: str, extension: str) -> HttpResponseBase:
    work, export = _cited_work(request, open_link(link_by_code(code), request.policy)), EXPORTS[extension]
    return download(f"{work.code}.{extension}", export.write([work]), export.media_type)


@require_http_methods(["GET", "HEAD", "POST"])
def cite(request: PortalRequest, capture_id: str) -> HttpResponseBase:
    """Go to a capture's link. A link is permanent, so only a POST makes it so: a GET may be a crawler's."""
    capture = get_object_or_404(request.policy.captures().select_related("volume__file"), id=capture_id)
    link = link_to(capture, request.user.pk)
    if request.method == "POST":
        link = link_for(request, capture)
    elif link is None or (request.user.pk and link.state == Link.State.DONE and not is_kept(request.user.pk, link)):
        return render(request, "citing/cite.html", {"capture": capture})
    return redirect(reverse("permalink", args=[link.code], fragment="cite"))


def link_for(request: PortalRequest, capture: Capture) -> Link:
    """Return a capture's link, made if it has none, and put it among a signed-in viewer's links."""
    link = link_to(capture, request.user.pk)
    if link is None:
        if not request.user.is_staff:
            CITING.spend(client_key(request))
        link = cite_capture(capture)
    if request.user.is_authenticated and may_open(link, request.policy):
        keep_link(request.user, link)
    return link


def _to_list(code: str) -> HttpResponseBase | None:
    """Lead to the published list with this code, if there is one: a reader cannot tell its code from a link's."""
    with suppress(MistypedCode):
        if publication := find_publication(code):
            return redirect("published-list", publication.code)
    return None


def _cited_work(request: PortalRequest, opened: OpenedLink) -> CitedWork:
    pinpoint = typed_pinpoint(request.GET.get("at", "")[:MAX_PINPOINT])
    quote = text_input.line(request.GET.get("quote", ""), MAX_QUOTE_LENGTH)
    return replace(own_work(request, opened), pinpoint=pinpoint, quote=quote)


def _record_context(request: PortalRequest, opened: OpenedLink) -> dict[str, Any]:
    asked = (request.GET.get("citation"), get_language(), "en")
    language = next(code for code in asked if code in LANGUAGES)
    record = {element.label: values_of(opened.record, element)[:MAX_VALUES_SHOWN] for element in SHOWN_ELEMENTS}
    record[Element.LANGUAGE.label] = list(map(language_name, record[Element.LANGUAGE.label]))
    record[Element.DATE.label] = list(map(readable_day, record[Element.DATE.label]))
    mine, work = manages(request.user.pk, opened.link), _cited_work(request, opened)
    later = later_difference(opened.link, opened.page, request.policy) if opened.decision.readable else None
    return {
        "later": later,
        "later_path": later and replay_path(later),
        "still_public": still_public(opened.link),
        "deletable": mine and not why_not_deletable(opened.link, by=cast(User, request.user)),
        "link": opened.link,
        "capture": opened.page,
        "document": opened.shown.document,
        "timeline": timeline_path(opened.page.url),
        "work": work,
        "record": {label: values for label, values in record.items() if values},
        "fixity": link_fixity(opened.link, opened.page),
        "citations": citations(work, language),
        "citation_language": language,
        "exports": EXPORTS,
        "robust_link": robust_link(work),
        "meta_tags": meta_tags(work),
        "base_is_local": base_is_local(),
        "mine": mine,
        "kept": request.user.pk and is_kept(request.user.pk, opened.link),
        "corrected": replace(work, pinpoint="", quote="") != opened.work,
        "problem": problem_of(opened.link) if opened.link.is_dead else "",
    }


def _replay_context(request: PortalRequest, opened: OpenedLink) -> dict[str, Any]:
    if not opened.decision.readable:
        return {"withheld": absence_of(opened.page, opened.decision)}
    link, view, pictures = opened.link, request.GET.get("view", ""), {}
    quote = text_input.line(request.GET.get("quote", ""), MAX_QUOTE_LENGTH)
    if link.method == Link.Method.BROWSER:
        with suppress(DamagedData):
            pictures = pictures_of(opened.page)
    running = view == "interactive"
    page, pinpoint = opened.page if running else opened.shown, request.GET.get("at", "")
    frame = frozen_frame(request, link.code, page, quote=quote, fragment=pinpoint, interactive=running)
    offered = {"interactive": frame.running, "screenshot": SCREENSHOT in pictures}
    return {
        "frame": frame,
        "view": view if offered.get(view) else "",
        "has_screenshot": SCREENSHOT in pictures,
        "has_print": PRINT in pictures,
        "quote": IN_QUOTATION_MARKS.sub(r"\1", quote),
    }
