"""The check of one source against the live web."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.utils import translation

from ingest.collect.fetch.browser import browser_agent
from ingest.collect.fetch.client import MIB, decoded_body, fetch
from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.process_pool import supervised
from ingest.text.pages import MAX_BODY, kind_of
from ingest.warc.urls import address_of
from perma.lists.copies import body_of
from perma.lists.findings import Cause, QuoteState, quote_digest
from perma.lists.sources import ArchivedSource
from perma.lists.text_changes import Comparison, PageBody, Passage, compare
from perma.models import GONE_STATUSES, Link, QualityWarning, SourceCheck
from perma.snapshots.capture import ACCEPT_PAGES, take_snapshot
from perma.snapshots.dead_addresses import is_missing, is_unreachable, leads_home
from perma.snapshots.secret_urls import holds_secret

State = SourceCheck.State
WALLS = {QualityWarning.ERROR, QualityWarning.CONSENT, QualityWarning.SIGN_IN, QualityWarning.PAYWALL}
UNFINISHED = {QualityWarning.EMPTY, QualityWarning.LOADING}
NOT_ALLOWED = (FailureCause.SWITCHED_OFF, FailureCause.NOT_PUBLIC)


@dataclass(frozen=True, slots=True)
class Finding:
    """The result of one visit. The names are those of `SourceCheck`."""

    state: SourceCheck.State
    cause: str = ""
    http_status: int | None = None
    moved_to: str = ""
    difference: list[Passage] = field(default_factory=list)
    quotes: dict[str, str] = field(default_factory=dict)


def check_source(source: ArchivedSource, quotes: Sequence[str]) -> Finding:
    """Visit a source's address, and compare what it says now with its copy."""
    if source.shown.redirect:
        return Finding(State.UNREACHABLE, Cause.UNREADABLE)
    document = source.shown.document
    try:
        # A site may choose the language by the request, and a translation is no change.
        with translation.override((document and document.language) or "en"):
            return _visit(source, quotes)
    except FetchFailed as failure:
        causes = {Cause.NO_SERVER: is_unreachable(failure), Cause.NOT_ALLOWED: failure.cause in NOT_ALLOWED}
        return Finding(State.UNREACHABLE, next((cause for cause, holds in causes.items() if holds), Cause.NO_ANSWER))
    except Unavailable:
        raise
    except Refusal:
        return Finding(State.UNREACHABLE, Cause.UNREADABLE)


def _visit(source: ArchivedSource, quotes: Sequence[str]) -> Finding:
    """Fetch the page plainly, and use a browser only if that does not show it unchanged."""
    link, copy = source.link, body_of(source.shown)
    headers = {
        "User-Agent": browser_agent(),
        "Accept": ACCEPT_PAGES,
        "Accept-Language": f"{translation.get_language()},en;q=0.8",
    }
    limits = settings.HRAMBA_SNAPSHOT_SECONDS, settings.HRAMBA_SNAPSHOT_MIB * MIB
    plain = fetch(link.url, seconds=limits[0], max_bytes=limits[1], headers=headers)
    if plain.status >= 300:
        return _error(plain.status)
    comparison = supervised(compare, copy, PageBody(plain.body[:MAX_BODY], plain.url, plain.content_type), quotes)
    if not _differs(comparison):
        return _compared(source, plain.url, comparison, quotes)
    if leads_home(source.page.url, plain.url):
        return Finding(State.GONE, Cause.NOT_FOUND)
    if kind_of(plain.content_type, plain.url, plain.body) != "html":
        return _compared(source, plain.url, comparison, quotes)
    return _visit_in_browser(source, copy, comparison, quotes)


def _visit_in_browser(source: ArchivedSource, copy: PageBody, plain: Comparison, quotes: Sequence[str]) -> Finding:
    link = source.link
    snapshot = take_snapshot(link.url, lambda *step: None)
    page, url = snapshot.page, snapshot.page.request.url
    if page.status >= 300:
        return _error(page.status)
    if snapshot.rendered:
        live = PageBody(snapshot.rendered.encode(errors="replace"), url, "text/html; charset=utf-8")
    else:
        live = PageBody(decoded_body(page, MAX_BODY), url, page.header("Content-Type"))
    comparison = supervised(compare, copy, live, quotes)
    if not link.rendered_id and not plain.live_is_shell and plain.changed_words < comparison.changed_words:
        # The copy was made without scripts, so what they add is no change.
        comparison = replace(plain, quotes_in_live=plain.quotes_in_live | comparison.quotes_in_live)
    if _differs(comparison):
        new_warnings = set(snapshot.warnings) - set(link.warnings)
        unrendered = snapshot.method != Link.Method.BROWSER and (link.rendered_id or comparison.live_is_shell)
        if is_missing(source.page.url, snapshot):
            return Finding(State.GONE, Cause.NOT_FOUND)
        if new_warnings & WALLS:
            return Finding(State.UNREACHABLE, Cause.WALL)
        if unrendered or (comparison.live_is_shell and new_warnings & UNFINISHED):
            return Finding(State.UNREACHABLE, Cause.SCRIPTS)
    return _compared(source, url, comparison, quotes)


def _differs(comparison: Comparison) -> bool:
    return comparison.changed or not comparison.quotes_in_copy <= comparison.quotes_in_live


def _error(status: int) -> Finding:
    if status in GONE_STATUSES:
        return Finding(State.GONE, Cause.NOT_FOUND, status)
    return Finding(State.UNREACHABLE, Cause.ERROR, status)


def _compared(source: ArchivedSource, url: str, comparison: Comparison, quotes: Sequence[str]) -> Finding:
    states = {quote_digest(quote): str(_quote_state(quote, comparison)) for quote in quotes}
    moved_to = url if _has_moved(source, url) else ""
    state = State.MOVED if moved_to else State.CHANGED if _differs(comparison) else State.LIVE
    return Finding(state, moved_to=moved_to, difference=comparison.passages, quotes=states)


def _quote_state(quote: str, comparison: Comparison) -> QuoteState:
    if quote in comparison.quotes_in_live:
        return QuoteState.STANDS
    return QuoteState.LOST if quote in comparison.quotes_in_copy else QuoteState.NOT_IN_COPY


def _has_moved(source: ArchivedSource, url: str) -> bool:
    """Return whether the address now leads elsewhere. HTTPS, `www.`, a last slash or a query is no move."""

    def place(text: str) -> str:
        return address_of(text.partition("#")[0]).partition("?")[0].partition(";")[0].rstrip("/")

    return place(url) not in (place(source.page.url), place(source.link.url)) and not holds_secret(url)
