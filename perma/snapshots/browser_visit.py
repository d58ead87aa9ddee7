"""A visit to a page in Chromium: load and scroll it, then take its screenshot, PDF and rendered HTML."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from playwright.async_api import BrowserContext, Error, Page, Response

from ingest.collect.fetch.browser import HEIGHT, WIDTH
from ingest.collect.fetch.exchanges import REDIRECTS
from perma.snapshots.quality_checks import CONSENT_WORDS
from perma.snapshots.recorder import SnapshotRecorder

IDLE_SECONDS = 0.5
MAX_WAIT_SECONDS = 4
"""The longest wait for the network to go idle, or for a blank page to show text."""
MAX_SCREENS = 40
MAX_SCREENSHOT_HEIGHT = 8000
TRIES = 3
SCROLL = "() => { const from = scrollY; scrollBy({top: innerHeight, behavior: 'instant'}); return scrollY > from }"


@dataclass(slots=True)
class BrowserVisit:
    """One visit's results, filled in step by step so that a timeout keeps what is already there."""

    url: str
    recorder: SnapshotRecorder
    document_url: str
    """The URL of the page in the window, which changes if a script navigates."""
    loaded: bool = False
    screenshot: bytes = b""
    pdf: bytes = b""
    html: str = ""
    banners: int = 0
    covered: float = 0.0
    """The share of the screen under a consent banner."""

    async def run(self, context: BrowserContext) -> None:
        page = await context.new_page()
        page.on("response", lambda response: self._track_document(page, response))
        await page.goto(self.url, wait_until="commit", timeout=0)
        for _try in range(TRIES):
            with suppress(Error):  # The page navigated while it was being read.
                await self._load_and_scroll(page)
                break
        if not page.url.startswith("http"):
            return
        with suppress(Error, TimeoutError):
            self.screenshot = await asyncio.wait_for(self._screenshot(page), self.recorder.seconds_left / 2)
        with suppress(Error, TimeoutError):
            printing = page.pdf(format="A4", print_background=True)
            self.pdf = await asyncio.wait_for(printing, self.recorder.seconds_left / 2)
        script = Path(__file__).with_name("rendered.js").read_text()
        found = await page.evaluate(script, [CONSENT_WORDS, self.document_url])
        # The page's own scripts could have changed any function that ours called.
        with suppress(KeyError, TypeError, ValueError):
            self.html, self.banners, self.covered = str(found["html"]), int(found["banners"]), float(found["covered"])

    def _track_document(self, page: Page, response: Response) -> None:
        # A redirect, an empty answer or a download leaves the window's page where it is.
        is_page = "html" in response.headers.get("content-type", "") and response.status not in (204, *REDIRECTS)
        if is_page and response.request.is_navigation_request():
            with suppress(Error):  # A new window has no frame yet.
                if response.frame == page.main_frame:
                    self.document_url = response.url.partition("#")[0]

    async def _load_and_scroll(self, page: Page) -> None:
        with suppress(Error):
            await page.wait_for_load_state("load", timeout=max(1, self.recorder.seconds_left * 400))
            self.loaded = True
        await self._wait_for_idle()
        with suppress(Error):
            await page.wait_for_function("() => document.body?.innerText.trim()", timeout=self._max_wait() * 1000)
        for _screen in range(MAX_SCREENS):
            if not await page.evaluate(SCROLL):
                break
            await asyncio.sleep(0.1)
        await self._wait_for_idle()
        await page.evaluate("() => scrollTo({top: 0, behavior: 'instant'})")

    async def _wait_for_idle(self) -> None:
        began = time.monotonic()
        end = began + self._max_wait()
        while (now := time.monotonic()) < end:
            since = self.recorder.idle_since()
            if since is not None and now - max(since, began) >= IDLE_SECONDS:
                return
            await asyncio.sleep(0.05)

    def _max_wait(self) -> float:
        return max(0.01, min(MAX_WAIT_SECONDS, self.recorder.seconds_left / 4))

    async def _screenshot(self, page: Page) -> bytes:
        page_height = int(await page.evaluate("document.documentElement.scrollHeight"))
        height = min(max(page_height, HEIGHT), MAX_SCREENSHOT_HEIGHT)
        return await page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
