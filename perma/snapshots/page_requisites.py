"""Fetches what the still view of a page will ask for, and no browser has: styles, pictures, fonts and frames."""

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

AT_ONCE = 6


def text_of(answer: Exchange) -> tuple[str, str]:
    """Return a response's text and the name of its encoding."""
    body = decoded_body(answer, MAX_HTML)
    return decode(body), encoding_of(body)


def complete(recorder: SnapshotRecorder, url: str, html: str, encoding: str, report: Callable[[], None]) -> None:
    seen = {normal_url(url)}

    def get(address: str) -> Exchange | None:
        with suppress(Refusal):
            return recorder.last_answer(address) or recorder.record(
                FetchRequest(address, headers=[("Accept", "*/*"), ("Referer", url)])
            )
        return None

    named = _named(recorder, url, html, encoding, UrlRole.FRAME)
    with ThreadPoolExecutor(AT_ONCE) as threads:
        for _depth in range(MAX_REDIRECTS):
            wanted = {address: use for address, use in named if normal_url(address) not in seen}
            seen.update(map(normal_url, wanted))
            named = []
            for use, answer in zip(wanted.values(), threads.map(get, wanted), strict=True):
                report()
                if answer and answer.redirect:
                    named.append((answer.redirect, use))
                elif answer and answer.status == 200 and use in (UrlRole.STYLE, UrlRole.FRAME):
                    named += _named(recorder, answer.request.url, *text_of(answer), use)


def _named(recorder: SnapshotRecorder, url: str, text: str, encoding: str, use: UrlRole) -> list[tuple[str, UrlRole]]:
    named: list[tuple[str, UrlRole]] = []

    def note(address: str, use: UrlRole) -> str:
        if use is not UrlRole.LINK:
            named.append((address, use))
        return address

    def held(addresses: set[str]) -> set[str]:
        """Of a picture's sizes, those that a browser chose are enough. Without one, all are taken."""
        recorded = {normal_url(one.request.url) for one in recorder.exchanges}
        return {address for address in addresses if normal_url(address) in recorded} or addresses

    with suppress(Refusal):
        if use is UrlRole.STYLE:
            rewrite_css(text, UrlRewriter(url, note, encoding))
        else:
            make_still(parse(text), UrlRewriter(url, note, encoding), held)
    return named
