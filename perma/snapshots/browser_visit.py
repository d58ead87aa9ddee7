"""A visit to a page in Chromium: let it settle and scroll it, then take its screenshot, rendered HTML and PDF."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import BrowserContext, Error, Frame, Page, Response

from ingest.collect.fetch.answers import REDIRECTS
from ingest.collect.fetch.browser import HEIGHT, WIDTH
from ingest.exceptions import Refusal
from perma.snapshots.page_requisites import text_of
from perma.snapshots.page_scripts import HOOKS, PageFrames, script
from perma.snapshots.quality_checks import CONSENT_WORDS
from perma.snapshots.recorder import SnapshotRecorder
from perma.snapshots.settling import Loading, PageSettler

MAX_SCREENSHOT_HEIGHT = 8000
TRIES = 3
"""How many pages, each sending the browser on to the next, are waited for."""
MAX_CLOSED_ROOTS = 2000


@dataclass(frozen=True, slots=True)
class RenderedFrame:
    """What `rendered.js` gives."""

    html: str = ""
    covered: float = 0.0
    """The share of the screen under a consent banner."""
    fragment: str = ""
    """The fragment with which the document was opened."""


@dataclass(slots=True)
class BrowserVisit:
    """One visit's results, filled in step by step so that a timeout keeps what is already there."""

    url: str
    recorder: SnapshotRecorder
    document_url: str
    """The URL of the page in the window, which changes if a script navigates."""
    loaded: bool = False
    still_loading: bool = False
    lines: list[str] = field(default_factory=list)
    """The visible text, without menus and other surroundings."""
    screenshot: bytes = b""
    pdf: bytes = b""
    rendered: RenderedFrame = RenderedFrame()
    inner_frames: dict[str, str] = field(default_factory=dict)
    """The rendered HTML of the frames inside the page, by their URLs."""
    _frame_urls: dict[Frame, str] = field(default_factory=dict)
    _documents: int = 0

    async def run(self, context: BrowserContext) -> None:
        await context.add_init_script(script("page_hooks"))
        page = await context.new_page()
        page.on("response", lambda response: self._track_document(page, response))
        await page.goto(self.url, wait_until="commit", timeout=0)
        frames = PageFrames(page)
        for _try in range(TRIES):
            if await self._load_and_scroll(frames):
                break
        if not page.url.startswith("http"):
            return
        await self._render(frames)
        with suppress(Error, TimeoutError):
            self.screenshot = await asyncio.wait_for(self._screenshot(page), self.recorder.seconds_left / 2)
        with suppress(Error, TimeoutError):
            printing = page.pdf(format="A4", print_background=True)
            self.pdf = await asyncio.wait_for(printing, self.recorder.seconds_left / 2)

    def _track_document(self, page: Page, response: Response) -> None:
        # A redirect, an empty answer or a download leaves the frame's page where it is.
        is_page = "html" in response.headers.get("content-type", "") and response.status not in (204, *REDIRECTS)
        if is_page and response.request.is_navigation_request():
            with suppress(Error):  # A new window has no frame yet.
                self._frame_urls[response.frame] = url = response.url.partition("#")[0]
                if response.frame == page.main_frame:
                    self.document_url, self._documents = url, self._documents + 1

    async def _load_and_scroll(self, frames: PageFrames) -> bool:
        """Return whether the window held the same page throughout."""
        with suppress(Error):
            await frames.page.wait_for_load_state("load", timeout=max(1, self.recorder.seconds_left * 400))
            self.loaded = True
        documents, settler = self._documents, PageSettler(frames, self.recorder)
        await self._find_closed_roots(frames.page)
        await settler.settle()
        if self._documents == documents:
            await settler.scroll()
        state = await settler.state()
        # The placeholder at the foot of a feed stays, however much has come.
        least = Loading.FIRST_SCREEN if settler.has_grown else Loading.FURTHER_DOWN
        self.lines, self.still_loading = state.lines, state.loading >= least
        return self._documents == documents

    async def _find_closed_roots(self, page: Page) -> None:
        """Hand our scripts the closed shadow roots that the markup declares, which only the debugger can reach."""
        with suppress(Error, Refusal):
            answer = self.recorder.last_answer(self.document_url)
            if answer is None or "shadowrootmode" not in text_of(answer)[0]:
                return
            debugger = await page.context.new_cdp_session(page)
            waiting: list[dict[str, Any]] = [
                (await debugger.send("DOM.getDocument", {"depth": -1, "pierce": True}))["root"]
            ]
            for node in waiting:
                waiting += [*node.get("children", ()), *node.get("shadowRoots", ())]
            for node in [node for node in waiting if node.get("shadowRootType") == "closed"][:MAX_CLOSED_ROOTS]:
                found = await debugger.send("DOM.resolveNode", {"backendNodeId": node["backendNodeId"]})
                keep = f"function () {{ {HOOKS}.keepRoot(this) }}"
                await debugger.send(
                    "Runtime.callFunctionOn", {"objectId": found["object"]["objectId"], "functionDeclaration": keep}
                )
            await debugger.detach()

    async def _render(self, frames: PageFrames) -> None:
        for frame in frames.all:
            is_main = frame == frames.page.main_frame
            if url := self.document_url if is_main else self._frame_urls.get(frame):
                found = await frames.ask(frame, script("rendered"), [CONSENT_WORDS, url], RenderedFrame)
                if found and is_main:
                    self.rendered = found
                elif found:
                    self.inner_frames.setdefault(url, found.html)

    async def _screenshot(self, page: Page) -> bytes:
        page_height = int(await page.evaluate("document.documentElement.scrollHeight"))
        height = min(max(page_height, HEIGHT), MAX_SCREENSHOT_HEIGHT)
        return await page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
