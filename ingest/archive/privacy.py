"""Making captures private to one account, and public again."""

from collections.abc import Iterable

from django.db import transaction

from ingest.archive.documents import mark_changed
from ingest.archive.models import Capture
from ingest.archive.revisits import release_revisits, resolve_revisits
from ingest.rows import parts_of


def set_owner(capture_ids: Iterable[str], owner_id: int | None) -> None:
    """With None they become public. Search follows once the outbox is drained."""
    for part in parts_of(capture_ids):
        captures = Capture.objects.filter(id__in=part)
        with transaction.atomic():
            captures.update(owner_id=owner_id)
            mark_changed(filter(None, captures.values_list("document_id", flat=True)), interactive=True)
            pairs = Capture.objects.filter(original__in=part) | captures.exclude(original=None)
            owners = pairs.values_list("id", "owner_id", "original__owner_id")
            borrowers = [pk for pk, own, theirs in owners if theirs not in (None, own)]
            released = release_revisits(Capture.objects.filter(id__in=borrowers))
        resolve_revisits(Capture.objects.filter(id__in=[*part, *released]), interactive=True)
