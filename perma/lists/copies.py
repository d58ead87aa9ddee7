"""Reading a source's archived copy."""

from collections.abc import Sequence
from contextlib import suppress

from ingest.access import Policy
from ingest.archive.models import Capture
from ingest.archive.payloads import open_payload
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import supervised
from ingest.text.pages import MAX_BODY, extract_page
from perma.lists.sources import archived_sources
from perma.lists.text_changes import PageBody, quotes_in
from perma.models import Link
from perma.replay.fragments import pinpoint_in
from perma.replay.media_types import MediaKind, kind_of
from perma.replay.pinpoints import find_pinpoint


def body_of(capture: Capture) -> PageBody:
    payload = open_payload(capture)
    return PageBody(payload.read(MAX_BODY), capture.url, payload.headers.get("Content-Type"))


def lacks_quote(link: Link, quote: str, policy: Policy) -> bool:
    """Return whether the viewer may read a link's copy, and it does not have the quotation."""
    for source in archived_sources([link], policy).values():
        with suppress(Refusal):
            return source.readable and not supervised(quotes_in, body_of(source.shown), [quote])
    return False


def lacks_place(link: Link, pinpoint: str, policy: Policy) -> bool:
    """Return whether the viewer may read a link's copy, and it is a web page without an element of that name."""
    for source in archived_sources([link], policy).values():
        if source.readable and pinpoint != source.page.route and kind_of(source.shown.media_type) is MediaKind.PAGE:
            with suppress(Refusal):
                return bool(supervised(_absent_places, body_of(source.shown), [pinpoint]))
    return False


def absent_places(link: Link, pinpoints: Sequence[str]) -> list[str]:
    """Return the pinpoints that name no element of a snapshot's page, as its scripts left it."""
    for rendered in Capture.objects.filter(id=link.rendered_id).select_related("volume__file"):
        with suppress(Refusal):
            return supervised(_absent_places, body_of(rendered), pinpoints)
    return []


def _absent_places(page: PageBody, pinpoints: Sequence[str]) -> list[str]:
    tree = extract_page(page.body, url=page.url, content_type=page.content_type, with_text=False).tree
    return [pinpoint for pinpoint in pinpoints if find_pinpoint(tree, pinpoint_in(pinpoint)) is None]
