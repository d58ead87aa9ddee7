"""The capture of a live page: the page itself, its resources and its appearance."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from ingest.collect.fetch.browser import browse, browser_agent, chromium_path
from ingest.collect.fetch.client import MIB, fetch
from ingest.collect.fetch.exchanges import Exchange
from ingest.exceptions import Refusal
from ingest.text.html import parse
from ingest.text.pages import kind_of
from perma.models import Link, QualityWarning
from perma.replay.fragments import clean_fragment, is_route, pinpoint_in, route_in
from perma.replay.pinpoints import find_pinpoint
from perma.replay.still_view import is_showable
from perma.snapshots.browser_visit import BrowserVisit
from perma.snapshots.page_requisites import fetch_requisites, text_of
from perma.snapshots.quality_checks import quality_warnings, says_loading
from perma.snapshots.recorder import SnapshotRecorder
from perma.snapshots.secret_urls import holds_secret, led_through_secret
from perma.snapshots.static_content import PageAppearance, appearance_of

logger = logging.getLogger(__name__)

STEPS = 4
SECONDS_AFTER_A_VISIT = 5
ACCEPT_PAGES = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

StepReport = Callable[[int, int, str], None]


@dataclass(slots=True)
class Snapshot:
    method: Link.Method
    page: Exchange
    exchanges: list[Exchange]
    """All that was fetched, including the page."""
    rendered: str = ""
    rendered_frames: list[tuple[Exchange, str]] = field(default_factory=list)
    """The frames inside the page that scripts changed, each with its rendered form."""
    route: str = ""
    """The fragment by which a single-page site chose the page."""
    screenshot: bytes = b""
    pdf: bytes = b""
    warnings: list[QualityWarning] = field(default_factory=list)


def take_snapshot(url: str, report: StepReport) -> Snapshot:
    """Capture the page at `url`. Raise a `Refusal` with the cause if the page itself cannot be fetched."""
    seconds, max_bytes = settings.HRAMBA_SNAPSHOT_SECONDS, settings.HRAMBA_SNAPSHOT_MIB * MIB
    deadline = time.monotonic() + seconds
    language = get_language() or "en"
    headers = {"User-Agent": browser_agent(), "Accept-Language": "en" if language == "en" else f"{language},en;q=0.8"}
    report(0, STEPS, _("Fetching the page"))
    first = fetch(url, seconds=seconds, max_bytes=max_bytes, headers={**headers, "Accept": ACCEPT_PAGES})
    snapshot = Snapshot(Link.Method.FILE, first.answer, first.exchanges)
    if kind_of(first.content_type, first.url, first.body) == "html":
        recorder = SnapshotRecorder(first, headers, deadline=deadline, max_bytes=max_bytes)
        try:
            _take_page(url, snapshot, recorder, report)
        except Refusal:  # Markup that the parser will not read is still a page that a browser may show.
            snapshot.warnings = [QualityWarning.INCOMPLETE]
        snapshot.exchanges = recorder.exchanges
    elif not first.body:
        snapshot.warnings = [QualityWarning.EMPTY]
    if snapshot.page.status >= 300:
        snapshot.warnings = [QualityWarning.ERROR]
    if snapshot.page.fetched_issuers:
        snapshot.warnings.append(QualityWarning.INTERMEDIATE)
    if (
        holds_secret(url)
        or holds_secret(f"#{snapshot.route}")
        or led_through_secret(snapshot.page, first.exchanges, snapshot.exchanges)
    ):
        snapshot.warnings.append(QualityWarning.SECRET)
    return snapshot


def _take_page(url: str, snapshot: Snapshot, recorder: SnapshotRecorder, report: StepReport) -> None:
    visit, snapshot.method = BrowserVisit(url, recorder, snapshot.page.request.url), Link.Method.FETCH
    if chromium_path():
        _visit(visit, report)
    if visit.rendered.html and (page := recorder.last_answer(visit.document_url)):
        snapshot.method, snapshot.page = Link.Method.BROWSER, page
        snapshot.screenshot, snapshot.pdf = visit.screenshot, visit.pdf
        recorder.incomplete |= not visit.loaded
        recorder.deadline = min(recorder.deadline, time.monotonic() + SECONDS_AFTER_A_VISIT)
    html, encoding = text_of(snapshot.page)
    shown, page_url = appearance_of(html), snapshot.page.request.url
    loading = says_loading(shown.lines)
    if snapshot.method is Link.Method.BROWSER:
        shown, loading = _keep_rendered(snapshot, visit, shown), visit.still_loading
    pages = [(page_url, snapshot.rendered or html, encoding)]
    pages += [(frame.request.url, rendered, "utf-8") for frame, rendered in snapshot.rendered_frames]
    for address, text, own_encoding in pages:
        fetch_requisites(
            recorder, address, text, own_encoding, lambda: report(2, STEPS, _("Fetching its pictures and styles"))
        )
    redirected = page_url != url.partition("#")[0]
    snapshot.warnings = quality_warnings(shown, redirected=redirected, covered=visit.rendered.covered, loading=loading)
    if recorder.incomplete or (snapshot.method is Link.Method.FETCH and recorder.seconds_left <= 0):
        snapshot.warnings.append(QualityWarning.INCOMPLETE)


def _keep_rendered(snapshot: Snapshot, visit: BrowserVisit, sent: PageAppearance) -> PageAppearance:
    """Keep the rendered forms of the page and its frames, where scripts changed them. Return what the page showed."""
    html, fragment = visit.rendered.html, clean_fragment(visit.rendered.fragment)
    shown = appearance_of(html)
    if shown.markup != sent.markup:
        if is_showable(html):
            snapshot.rendered = html
        else:
            visit.recorder.incomplete = True
    route = route_in(fragment)
    # Any fragment may have chosen the page, if scripts wrote its text and it names no place in it.
    may_have_chosen = pinpoint_in(route) not in ("", "top") and shown.text.split() != sent.text.split()
    if is_route(route) or (may_have_chosen and find_pinpoint(parse(html), route) is None):
        snapshot.route = route
    for url, rendered in visit.inner_frames.items():
        with suppress(Refusal):
            frame = visit.recorder.last_answer(url)
            if not frame or frame is snapshot.page or not is_showable(rendered):
                continue
            if appearance_of(rendered).markup != appearance_of(text_of(frame)[0]).markup:
                snapshot.rendered_frames.append((frame, rendered))
    return replace(shown, lines=visit.lines)


def _visit(visit: BrowserVisit, report: StepReport) -> None:
    """Visit the page in a browser. If that fails, the snapshot goes on without one, and its link says so."""
    try:
        browse(
            visit.run,
            visit.recorder.answer,
            seconds=visit.recorder.seconds_left,
            meanwhile=lambda: report(1, STEPS, _("Reading it in a browser")),
        )
    except Refusal as refusal:
        logger.warning("A snapshot goes on without the browser. %s", refusal)
