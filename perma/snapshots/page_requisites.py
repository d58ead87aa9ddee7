"""A page's requisites: the styles, pictures, fonts and frames that its still view needs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ingest.collect.fetch.client import MAX_REDIRECTS, decoded_body
from ingest.collect.fetch.exchanges import Exchange, FetchRequest
from ingest.exceptions import Refusal
from ingest.text.charsets import decode, encoding_of
from ingest.text.extracted_text import MAX_HTML
from ingest.text.html import parse
from ingest.warc.urls import normal_url
from perma.replay.css_rewriter import rewrite_css
from perma.replay.html_rewriter import make_still
from perma.replay.url_rewriter import UrlRewriter, UrlRole
from perma.snapshots.recorder import SnapshotRecorder

THREADS = 6


def text_of(answer: Exchange) -> tuple[str, str]:
    """Return a response's text and the name of its encoding."""
    body = decoded_body(answer, MAX_HTML)
    return decode(body), encoding_of(body)


def fetch_requisites(
    recorder: SnapshotRecorder, url: str, html: str, encoding: str, report: Callable[[], None]
) -> None:
    """Fetch and record the requisites of a page that are not yet in the snapshot."""
    seen = {normal_url(url)}

    def get(address: str) -> Exchange | None:
        with suppress(Refusal):
            return recorder.last_answer(address) or recorder.record(
                FetchRequest(address, headers=[("Accept", "*/*"), ("Referer", url)])
            )
        return None

    requisites = _requisites(recorder, url, html, encoding, UrlRole.FRAME)
    with ThreadPoolExecutor(THREADS) as threads:
        for _depth in range(MAX_REDIRECTS):
            wanted = {address: role for address, role in requisites if normal_url(address) not in seen}
            seen.update(map(normal_url, wanted))
            requisites = []
            for role, answer in zip(wanted.values(), threads.map(get, wanted), strict=True):
                report()
                if answer and answer.redirect:
                    requisites.append((answer.redirect, role))
                elif answer and answer.status == 200 and role in (UrlRole.STYLE, UrlRole.FRAME):
                    requisites += _requisites(recorder, answer.request.url, *text_of(answer), role)


def _requisites(
    recorder: SnapshotRecorder, url: str, text: str, encoding: str, role: UrlRole
) -> list[tuple[str, UrlRole]]:
    requisites: list[tuple[str, UrlRole]] = []

    def collect(address: str, role: UrlRole) -> str:
        if role is not UrlRole.LINK:
            requisites.append((address, role))
        return address

    def held(addresses: set[str]) -> set[str]:
        """Keep the picture sizes that the browser chose, or all of them if it chose none."""
        recorded = {normal_url(exchange.request.url) for exchange in recorder.exchanges}
        return {address for address in addresses if normal_url(address) in recorded} or addresses

    with suppress(Refusal):
        if role is UrlRole.STYLE:
            rewrite_css(text, UrlRewriter(url, collect, encoding))
        else:
            make_still(parse(text), UrlRewriter(url, collect, encoding), held)
    return requisites
