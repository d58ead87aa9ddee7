"""PDF copies of captures. Chromium prints a page with every request answered from the archive."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from ingest.access import Policy, Viewer
from ingest.access.restrictions import AccessSubject
from ingest.archive.models import Capture, Document
from ingest.collect.fetch.browser import browse
from ingest.collect.fetch.exchanges import Exchange, FetchRequest
from ingest.exceptions import Refusal
from ingest.jobs.runner import RunningJob
from ingest.preservation.libreoffice import MAX_DOCUMENT, OFFICE_TYPES, office_to_pdf
from ingest.preservation.pdf_copies import PdfCopy, copy_of, store_copy
from ingest.warc.urls import normal_url, typed_url
from perma.replay.exceptions import CaptureNotFound
from perma.replay.media_types import MediaKind, kind_of
from perma.replay.resolver import CaptureResolver
from perma.replay.still_view import MAX_REWRITTEN, still_text

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

TIMEOUT_SECONDS = 90
NETWORK_IDLE_MILLISECONDS = 5000


def is_convertible(capture: Capture) -> bool:
    return capture.status == 200 and (kind_of(capture.media_type) is MediaKind.PAGE or _is_office(capture))


def convert_job(job: RunningJob, capture_id: str) -> dict[str, str]:
    if (capture := Capture.objects.filter(id=capture_id).first()) is None:
        raise CaptureNotFound("")
    return {"capture": capture_id, "tool": convert(capture).tool}


def convert(capture: Capture) -> PdfCopy:
    """Return the capture's PDF copy, making it if there is none."""
    if copy := copy_of(capture):
        return copy
    if not is_convertible(capture):
        raise Refusal(_("Only web pages and office documents get a PDF copy."))
    resolver = CaptureResolver(_policy_for_copy(capture))
    if _is_office(capture):
        return store_copy(capture, *office_to_pdf(resolver.open(capture).read(MAX_DOCUMENT + 1)))
    return store_copy(capture, *_printed(capture, resolver))


def _is_office(capture: Capture) -> bool:
    analysed = Document.objects.filter(id=capture.document_id or "", kind=Document.Kind.OFFICE)
    return capture.media_type.startswith(OFFICE_TYPES) or analysed.exists()


def _policy_for_copy(capture: Capture) -> Policy:
    """Return the policy of the public, or of the capture's owner, less whatever closes the capture itself.

    Whoever may read the page may read its copy, so the copy must embed nothing that is closed in another way.
    """
    policy = Policy.load(Viewer(capture.owner_id))
    collections = set(capture.memberships.values_list("collection", flat=True))
    subject = AccessSubject(capture.id, capture.key, capture.method, capture.time, collections, capture.site)
    others = policy.all_restrictions.filter(lambda restriction: not restriction.closes(subject))
    opened = collections if policy.unpublished >= collections else set()
    return replace(policy, all_restrictions=others, unpublished=policy.unpublished - opened)


def _printed(capture: Capture, resolver: CaptureResolver) -> tuple[bytes, str]:
    url, html = typed_url(capture.url), still_text(resolver.open(capture)).encode(errors="replace")

    def answer(request: FetchRequest) -> Exchange:
        if normal_url(request.url) == normal_url(url):
            return Exchange(request, 200, "OK", [("Content-Type", "text/html; charset=utf-8")], html)
        found = resolver.redirect_chain(resolver.find(request.url, capture.time), capture.time)[-1]
        payload = resolver.open(found)
        headers = [("Content-Type", found.media_type), ("Access-Control-Allow-Origin", "*")]
        return Exchange(request, found.status, "", headers, payload.read(MAX_REWRITTEN))

    async def work(context: "BrowserContext") -> tuple[bytes, str]:
        from playwright.async_api import TimeoutError as PlaywrightTimeout

        page = await context.new_page()
        await page.goto(url, timeout=0)
        await page.evaluate("for (const picture of document.images) picture.loading = 'eager'")
        with suppress(PlaywrightTimeout):
            await page.wait_for_load_state("networkidle", timeout=NETWORK_IDLE_MILLISECONDS)
        pdf = await page.pdf(format="A4", print_background=True, tagged=True)
        return pdf, f"Chromium {context.browser.version if context.browser else ''}"

    return browse(work, answer, seconds=TIMEOUT_SECONDS)
