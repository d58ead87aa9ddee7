"""Captures made through the recording proxy, which are private until their librarian publishes them."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from ingest.access import Policy
from ingest.archive.audit_log import log
from ingest.archive.models import Capture
from ingest.bulk import batched
from ingest.collect.proxy.spool import FILE_PREFIX
from ingest.pipeline.ownership import open_to_public
from perma.replay.embedded_captures import captures_shown


def private_captures(policy: Policy) -> QuerySet[Capture]:
    """Return the viewer's private proxy captures. Snapshots are left out: their links decide who sees them."""
    return policy.captures(readable=True).filter(owner__isnull=False, volume__file__name__startswith=FILE_PREFIX)


def with_embedded(page_ids: Iterable[str], policy: Policy) -> list[Capture]:
    """Return the viewer's private pages, and the private pictures, styles and frames that they show."""
    own = private_captures(policy)
    pages = own.filter(id__in=list(page_ids)).select_related("volume__file")
    shown = {capture.id for page in pages for capture in captures_shown(page, policy).captures}
    return [capture for ids in batched(sorted(shown)) for capture in own.filter(id__in=ids).order_by("id")]


def make_public(captures: Sequence[Capture], *, by: str) -> None:
    open_to_public([capture.id for capture in captures], by=by)
    for page in captures:
        if page.document_id:
            log("capture made public", by=by, url=page.url, capture=page.id)
