"""Making captures private to one account, and public again."""

from collections.abc import Iterable

from django.db import transaction

from ingest.archive import deposits
from ingest.archive.documents import mark_changed
from ingest.archive.models import Capture
from ingest.bulk import batched
from ingest.pipeline.revisits import release_revisits, resolve_revisits


def open_to_public(capture_ids: Iterable[str], *, by: str = "") -> None:
    """Make captures of private files public."""
    for batch in batched(capture_ids):
        held = list(Capture.objects.filter(id__in=batch).values_list("volume__file__sha256", "id"))
        for file in {sha256 for sha256, _pk in held}:
            record_public(file, [pk for sha256, pk in held if sha256 == file], by=by)


def record_public(sha256: str, capture_ids: list[str], *, by: str = "") -> None:
    """Write to the ledger that these captures of a private file are public, and make them so."""
    with deposits.file_lock(sha256):
        if state := deposits.file_state(sha256):
            deposits.record_file(sha256, by=by, public=sorted({*state["public"], *capture_ids}))
            set_owner(capture_ids, None)


def set_owner(capture_ids: Iterable[str], owner_id: int | None) -> None:
    """Set the captures' owner, or with None make them public. Search follows once the outbox is drained.

    It changes only the database: the caller records the change in the ledger.
    """
    for batch in batched(capture_ids):
        captures = Capture.objects.filter(id__in=batch)
        with transaction.atomic():
            captures.update(owner_id=owner_id)
            mark_changed(filter(None, captures.values_list("document_id", flat=True)), interactive=True)
            pairs = Capture.objects.filter(original__in=batch) | captures.exclude(original=None)
            owners = pairs.values_list("id", "owner_id", "original__owner_id")
            borrowers = [pk for pk, own, theirs in owners if theirs not in (None, own)]
            released = release_revisits(Capture.objects.filter(id__in=borrowers))
        resolve_revisits(Capture.objects.filter(id__in=[*batch, *released]), interactive=True)
