"""Captures made through the recording proxy, which are private until their librarian publishes them."""

from collections.abc import Iterable

from django.db.models import QuerySet

from ingest.access import Policy
from ingest.archive.audit_log import log
from ingest.archive.models import Capture
from ingest.collect.proxy.spool import FILE_PREFIX
from ingest.pipeline.ownership import open_to_public
from perma.replay.embedded_captures import captures_shown


def private_captures(policy: Policy) -> QuerySet[Capture]:
    """Return the viewer's private proxy captures. Snapshots are left out: their links decide who sees them."""
    return policy.captures(readable=True).filter(owner__isnull=False, volume__file__name__startswith=FILE_PREFIX)


def make_public(capture_ids: Iterable[str], policy: Policy, *, by: str) -> None:
    """Publish the viewer's private pages, each with its embedded pictures and styles."""
    own = private_captures(policy)
    for page in own.filter(id__in=list(capture_ids)).select_related("volume__file"):
        shown = [capture.id for capture in captures_shown(page, policy).captures]
        open_to_public(list(own.filter(id__in=shown).values_list("id", flat=True)))
        log("capture made public", by=by, url=page.url, capture=page.id)
