"""Waiting for a page to settle, and scrolling it so that what loads lazily comes in."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from enum import IntEnum

from playwright.async_api import Frame

from ingest.collect.fetch.browser import HEIGHT, WIDTH
from perma.snapshots.page_scripts import HOOKS, PageFrames, script
from perma.snapshots.paywalls import PAYWALL_BOXES
from perma.snapshots.quality_checks import LITTLE_TEXT, LOADING_WORDS
from perma.snapshots.recorder import SnapshotRecorder
from perma.snapshots.static_content import SURROUNDINGS

POLL_SECONDS = 0.05
IDLE_SECONDS = 0.3
REQUEST_SECONDS = 8
"""How long a request is waited for, unless the page shows a placeholder. A longer one is taken for a long poll."""
MAX_REPEATS = 4
"""How often in a row one wait sees a path asked for, before it takes that for polling."""
LOADING_SECONDS = 20
STALLED_SECONDS = 4
"""How long a placeholder is watched when no request and no timer is left that could replace it."""
GROWING_SECONDS = 3
"""How long, in all, a page is waited for only because it keeps adding to itself."""
TIMER_SECONDS, PLACEHOLDER_TIMER_SECONDS = 5, 15
"""How far ahead timers are run, on a page that looks finished and on one that does not."""
MAX_TIMER_RUNS = 5
SCROLL_SECONDS = 20
MAX_ROUNDS = 30
MAX_ELEMENTS = 100_000

STATE_ARGUMENTS = [LOADING_WORDS, SURROUNDINGS, PAYWALL_BOXES, LITTLE_TEXT]
MARK_TIME = f"() => {{ {HOOKS}.waitBegan = undefined }}"
RUN_TIMERS = f"""seconds => {{
  const hooks = {HOOKS};
  return hooks.runTimers((hooks.waitBegan ??= hooks.now()) + seconds * 1000, hooks.scrolling?.since ?? 0);
}}"""
QUIET_FOR = f"() => Math.min({HOOKS}.quietFor() / 1000, 60)"
SIZE = f"() => {HOOKS}.allElements().length"


class Loading(IntEnum):
    """The most prominent place where a page shows a spinner, a skeleton or words such as "Loading…"."""

    NOTHING = 0
    ASIDE = 1
    FURTHER_DOWN = 2
    FIRST_SCREEN = 3
    PAGE = 4
    """It stands in for the page's content."""


@dataclass(frozen=True, slots=True)
class PageState:
    """What `page_state.js` reads."""

    lines: list[str] = field(default_factory=list)
    loading: Loading = Loading.NOTHING
    is_blank: bool = False
    """Whether it has hardly any text."""
    has_timers: bool = False
    area: float = 0


class PageSettler:
    """Each wait has a limit of its own, and takes no more than a share of the time that the snapshot has left."""

    def __init__(self, frames: PageFrames, recorder: SnapshotRecorder) -> None:
        self.frames, self.recorder = frames, recorder
        self.has_grown = False
        """Whether scrolling brought in more of the page."""
        self._loading_end = self._end_of(LOADING_SECONDS)
        self._growing_left: float = GROWING_SECONDS

    async def settle(self, end: float | None = None) -> None:
        """Wait until the page asks for nothing more, stops growing and shows no placeholder for its content.

        Timers that are due soon are run at once, so a late script is not missed and an ordinary page is not slow.
        """
        end, began = end or self._loading_end, time.monotonic()
        await self._ask_all(MARK_TIME)
        active_at, runs = began, 0
        while time.monotonic() < end:
            await self._wait_for_network(began, active_at, end)
            if await self._is_growing():
                continue
            state = await self.state()
            if self._is_awaited(state, began):
                await asyncio.sleep(IDLE_SECONDS)
                continue
            ahead = PLACEHOLDER_TIMER_SECONDS if state.loading or state.is_blank else TIMER_SECONDS
            if runs == MAX_TIMER_RUNS or not any(await self._ask_all(RUN_TIMERS, ahead)):
                return
            active_at, runs = time.monotonic(), runs + 1

    async def scroll(self) -> None:
        """Scroll through each frame and each box in it, until nothing more comes or a limit is reached."""
        end, size, is_growing = self._end_of(SCROLL_SECONDS), await self._size(), False
        for _round in range(MAX_ROUNDS):
            frames = self.frames.all
            # Each frame has a share of the time, so that an endless one does not starve the others.
            moved = [await self._scroll(frame, (end - time.monotonic()) / (1 + len(frames))) for frame in frames]
            if not any(moved):
                break
            await self.settle(end)
            earlier, size = size, await self._size()
            is_growing = size > earlier
            self.has_grown |= is_growing
            if time.monotonic() >= end or size > MAX_ELEMENTS:
                self.recorder.incomplete |= self.has_grown
                break
        else:
            self.recorder.incomplete |= is_growing
        for frame in reversed(self.frames.all):
            await self.frames.ask(frame, script("scrolling"), 0, bool)

    async def state(self) -> PageState:
        """Return the main frame's state, with the placeholders of the frames inside it."""
        states = [
            await self.frames.ask(frame, script("page_state"), STATE_ARGUMENTS, PageState) or PageState()
            for frame in self.frames.all
        ]
        main, *inner = states or [PageState()]
        large = WIDTH * HEIGHT / 4
        loading = [state.loading if state.area > large else min(state.loading, Loading.ASIDE) for state in inner]
        # A player or a map that never starts is no reason to wait, where the page has a text of its own.
        most = Loading.ASIDE if sum(map(len, main.lines)) > LITTLE_TEXT else Loading.PAGE
        return replace(
            main,
            loading=max([main.loading, *(min(weight, most) for weight in loading)]),
            has_timers=any(state.has_timers for state in states),
        )

    def _is_awaited(self, state: PageState, began: float) -> bool:
        now, spans = time.monotonic(), self.recorder.spans
        if now >= self._loading_end or not (state.loading >= Loading.FIRST_SCREEN or state.is_blank):
            return False
        if any(span.ended is None for span in spans):
            return True
        last_active = max([began, *(span.ended or now for span in spans)])
        return state.loading is Loading.PAGE and (state.has_timers or now - last_active < STALLED_SECONDS)

    async def _wait_for_network(self, began: float, active_at: float, end: float) -> None:
        while (now := time.monotonic()) < end and now - max(active_at, self._last_request(began, now)) < IDLE_SECONDS:
            await asyncio.sleep(POLL_SECONDS)

    def _last_request(self, began: float, now: float) -> float:
        """Return when a request that is worth waiting for was last in flight."""
        last, repeats, ended = 0.0, Counter[str](), dict[str, float]()
        for span in self.recorder.spans:
            repeats[span.path] += began <= ended.get(span.path, 0) <= span.began
            ended[span.path] = span.ended or now
            is_slow = span.ended is None and now - span.began > REQUEST_SECONDS
            if repeats[span.path] < MAX_REPEATS and not is_slow:
                last = max(last, span.ended or now)
        return last

    async def _is_growing(self) -> bool:
        quiet_for = await self.frames.ask(self.frames.page.main_frame, QUIET_FOR, None, float)
        wait = min(IDLE_SECONDS - (quiet_for or 0), self._growing_left)
        if wait > 0:
            self._growing_left -= wait + POLL_SECONDS
            await asyncio.sleep(wait + POLL_SECONDS)
        return wait > 0

    async def _scroll(self, frame: Frame, seconds: float) -> bool:
        seconds = max(seconds, IDLE_SECONDS)
        return bool(await self.frames.ask(frame, script("scrolling"), seconds, bool, seconds))

    async def _size(self) -> int:
        return sum([await self.frames.ask(frame, SIZE, None, int) or 0 for frame in self.frames.all])

    async def _ask_all(self, code: str, argument: object = None) -> list[bool | None]:
        return [await self.frames.ask(frame, code, argument, bool) for frame in self.frames.all]

    def _end_of(self, seconds: float) -> float:
        return time.monotonic() + min(seconds, self.recorder.seconds_left * 0.4)
