"""An isolated Chromium: it resolves no name, and sends every request through our proxy to a callback."""

import asyncio
import os
import re
import shutil
import subprocess
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.collect.fetch.browser_proxy import Responder, loopback_proxy
from ingest.collect.fetch.client import user_agent
from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.exceptions import Refusal
from ingest.jobs.health import HealthCheck

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

T = TypeVar("T")

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
WIDTH, HEIGHT = 1280, 900
FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--ignore-certificate-errors",  # Chromium sees only the proxy's certificate. The client checks the real ones.
    "--disable-gpu",
    "--autofill-server-url=about:blank",  # Otherwise Chromium reports each form to its maker.
)


class BrowserFailed(Refusal):
    """Chromium is missing, did not start, or crashed."""


def chromium_path() -> str | None:
    if settings.HRAMBA_CHROMIUM == "off":
        return None
    names = [settings.HRAMBA_CHROMIUM] if settings.HRAMBA_CHROMIUM else PROGRAMS
    return next(filter(None, map(shutil.which, names)), None)


def browser_agent() -> str:
    """Return the User-Agent for snapshots. It is a browser's, since sites send other clients another page, or none."""
    path = chromium_path()
    version = _major_version(path) if path else ""
    browser = f"AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 Safari/537.36"
    return f"Mozilla/5.0 (X11; Linux x86_64) {browser} Hramba" if version else user_agent()


@cache
def _major_version(path: str) -> str:
    try:
        output = subprocess.run([path, "--version"], capture_output=True, text=True, timeout=20, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return found[1] if (found := re.search(r"(\d+)\.\d", output)) else ""


def check() -> HealthCheck:
    path = chromium_path()
    missing = _("Not found, so snapshots run no scripts. Install it, or set HRAMBA_CHROMIUM.")
    return HealthCheck("Chromium", bool(path), path or missing, optional=True)


def browse(
    work: "Callable[[BrowserContext], Awaitable[T]]",
    respond: Responder,
    *,
    seconds: float,
    meanwhile: Callable[[], None] = lambda: None,
) -> T:
    """Run `work` in a fresh browser, and answer each of the browser's requests with `respond`.

    Both run in other threads. The calling thread calls `meanwhile` a few times a second.
    """
    from playwright.async_api import Error

    path = chromium_path()
    if not path:
        raise BrowserFailed(_("Chromium is not installed."))
    # A thread, because Django refuses queries beside an event loop; an event loop, because only that can stop
    # waiting for a page whose script never ends.
    with loopback_proxy(respond) as proxy, ThreadPoolExecutor(1) as thread:
        running = thread.submit(lambda: asyncio.run(_run(path, proxy, work, seconds)))
        while not wait([running], timeout=0.2).done:
            meanwhile()
    try:
        return running.result()
    except TimeoutError:
        message = _("The page did not load in %(seconds)d seconds.") % {"seconds": seconds}
        raise FetchFailed(message, FailureCause.TIMEOUT) from None
    except Error as error:
        raise BrowserFailed(_("Chromium failed: %(cause)s") % {"cause": error.message.splitlines()[0]}) from error


async def _run(path: str, proxy: str, work: "Callable[[BrowserContext], Awaitable[T]]", seconds: float) -> T:
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=path,
            args=FLAGS,
            # Chromium does not start as root with its sandbox on.
            chromium_sandbox=settings.HRAMBA_CHROMIUM_SANDBOX == "on" and os.geteuid() != 0,
        )
        try:
            context = await browser.new_context(
                proxy={"server": proxy, "bypass": "<-loopback>"},
                viewport={"width": WIDTH, "height": HEIGHT},
                service_workers="block",
                accept_downloads=False,
                ignore_https_errors=True,
            )
            return await asyncio.wait_for(work(context), seconds)
        finally:
            await browser.close()
