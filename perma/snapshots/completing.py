"""Fetches what the still view of a page will ask for, and no browser has: styles, pictures, fonts and frames."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ingest.archive.urls import normal_url
from ingest.refusal import Refusal
from ingest.text.decoding import decode
from ingest.text.extracted import MAX_HTML
from ingest.text.html import parse
from ingest.web.exchanges import Exchange, Request
from ingest.web.fetching import MAX_REDIRECTS, decoded_body
from perma.replay.references import Rewriter, Use
from perma.replay.stills import make_still
from perma.replay.styles import rewrite_css
from perma.snapshots.recorder import Recorder

AT_ONCE = 6


def text_of(answer: Exchange) -> tuple[str, str]:
    """With its encoding."""
    return decode(decoded_body(answer, MAX_HTML), answer.header("Content-Type"))


def complete(recorder: Recorder, url: str, html: str, encoding: str, report: Callable[[], None]) -> None:
    seen = {normal_url(url)}

    def get(address: str) -> Exchange | None:
        with suppress(Refusal):
            return recorder.last_answer(address) or recorder.record(
                Request(address, headers=[("Accept", "*/*"), ("Referer", url)])
            )
        return None

    named = _named(recorder, url, html, encoding, Use.FRAME)
    with ThreadPoolExecutor(AT_ONCE) as threads:
        for _depth in range(MAX_REDIRECTS):
            wanted = {address: use for address, use in named if normal_url(address) not in seen}
            seen.update(map(normal_url, wanted))
            named = []
            for use, answer in zip(wanted.values(), threads.map(get, wanted), strict=True):
                report()
                if answer and answer.redirect:
                    named.append((answer.redirect, use))
                elif answer and answer.status == 200 and use in (Use.STYLE, Use.FRAME):
                    named += _named(recorder, answer.request.url, *text_of(answer), use)


def _named(recorder: Recorder, url: str, text: str, encoding: str, use: Use) -> list[tuple[str, Use]]:
    named: list[tuple[str, Use]] = []

    def note(address: str, use: Use) -> str:
        if use is not Use.LINK:
            named.append((address, use))
        return address

    def held(addresses: set[str]) -> set[str]:
        """Of a picture's sizes, those that a browser chose are enough. Without one, all are taken."""
        recorded = {normal_url(one.request.url) for one in recorder.exchanges}
        return {address for address in addresses if normal_url(address) in recorded} or addresses

    with suppress(Refusal):
        if use is Use.STYLE:
            rewrite_css(text, Rewriter(url, note, encoding))
        else:
            make_still(parse(text), Rewriter(url, note, encoding), held)
    return named
