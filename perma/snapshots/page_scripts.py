"""Our scripts in a visited page. The page's own can change any function that they call, so answers are checked."""

import asyncio
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec
from playwright.async_api import Error, Frame, Page

T = TypeVar("T")

HOOKS = "window[Symbol.for('hramba')]"
"""What `page_hooks.js` keeps in each frame."""
MAX_FRAMES = 20
FRAME_SECONDS = 5
"""How long an inner frame may take over an answer."""


@cache
def script(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text()


class PageFrames:
    """A page's frames. An inner frame that hangs is asked no more, so that an advert cannot use up the snapshot."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._hung: set[Frame] = set()

    @property
    def all(self) -> list[Frame]:
        """The main frame first. A frame that has not begun to load has no address, and cannot answer."""
        return [frame for frame in self.page.frames if frame.url and frame not in self._hung][:MAX_FRAMES]

    async def ask(self, frame: Frame, code: str, argument: object, kind: type[T], seconds: float = 0) -> T | None:
        """Return what `code` gives in about `seconds`, or None if the frame went away or gave nonsense."""
        limit = None if frame == self.page.main_frame else seconds + FRAME_SECONDS
        try:
            return msgspec.convert(await asyncio.wait_for(frame.evaluate(code, argument), limit), kind)
        except TimeoutError:
            self._hung.add(frame)
        except (Error, msgspec.ValidationError):
            if self.page.is_closed():
                raise
        return None
