"""Totals of the whole archive, whoever may see it, and the calls that keep those of captures."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from django.db import transaction

from ingest.archive.models import Capture
from ingest.bulk import batched
from ingest.summaries import locks
from ingest.summaries.deltas import Delta
from ingest.summaries.models import Total
from ingest.summaries.sums import add_waiting_deltas, leave_delta


def document_count() -> int:
    return _total(Total.Measure.DOCUMENTS).get("", 0)


def site_count() -> int:
    """Count the sites that have a capture of any type."""
    return _total(Total.Measure.SITES).get("", 0)


def captures_by_type() -> dict[str, int]:
    """Count the captures of each media type, the commonest first."""
    return _total(Total.Measure.CAPTURES)


@transaction.atomic(savepoint=False)
def count_captures(added: Mapping[tuple[str, str], int]) -> None:
    """Add to the totals of captures, by site and media type. Call it in the transaction that inserts them."""
    delta = Delta()
    for (site, media_type), count in added.items():
        if count:
            delta.captures_by_site[site] += count
            delta.captures_by_type[media_type] += count
    locks.share_rules()
    leave_delta(delta)  # Their pages are counted next, and one write of the sites' rows then serves both.


@contextmanager
def recounting_captures(capture_ids: Iterable[str]) -> Iterator[None]:
    """Keep the totals right while a block deletes these captures or changes their types. Use it in a transaction."""
    ids = sorted(capture_ids)
    before = _counted(ids)
    yield
    added = _counted(ids)
    added.subtract(before)
    count_captures(added)


def _counted(capture_ids: list[str]) -> Counter[tuple[str, str]]:
    """Lock the captures, so that two workers never both count the same change, and count them by site and type."""
    locked = Capture.objects.order_by("id").select_for_update(no_key=True)
    batches = (locked.filter(id__in=ids).values_list("site", "media_type") for ids in batched(capture_ids))
    return Counter(row for rows in batches for row in rows)


def _total(measure: Total.Measure) -> dict[str, int]:
    add_waiting_deltas()
    return dict(
        Total.objects.filter(measure=measure).order_by("-count", "media_type").values_list("media_type", "count")
    )
