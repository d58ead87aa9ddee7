"""Rows that are in no list, and whose snapshots are taken at once, in this process."""

from dataclasses import replace

from ingest.exceptions import Refusal, Unavailable
from perma.lists.rows import ListRow
from perma.models import ListEntry
from perma.snapshots.snapshot_jobs import SnapshotOrder, snapshot_now


def row_now(entry: ListEntry, base: SnapshotOrder) -> ListRow:
    """Take the snapshot of an unsaved entry. A refused address gets a row with the reason."""
    try:
        return ListRow(entry, snapshot_now(replace(base, url=entry.url, alternatives=tuple(entry.alternatives))))
    except Unavailable:
        raise
    except Refusal as refusal:
        entry.error = str(refusal)
        return ListRow(entry, None)
