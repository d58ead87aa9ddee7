"""The database leads and derived data follows: a change leaves a row, and each follower drains its own rows."""

import logging
from collections.abc import Iterable
from contextlib import suppress

from django.db import DatabaseError
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from filelock import BaseFileLock, Timeout

from ingest.bulk import insert_rows
from ingest.exceptions import Unavailable
from ingest.jobs.locks import lock
from ingest.jobs.models import OutboxRow
from ingest.jobs.registry import consumers

logger = logging.getLogger(__name__)

INDEX = "index"
"""The follower that makes pages searchable."""
INTERACTIVE, BULK, FAILED_ONCE = 0, 1, 2
LAST_IN_LINE = 100


def announce(
    document_ids: Iterable[str], *, interactive: bool = False, analysed: bool = False, to: Iterable[str] | None = None
) -> None:
    """Call it in the transaction that changes the documents.

    `analysed` says that their text is new, or that they are gone. `to` names the followers, if not all need to hear.
    """
    names = [one.name for one in consumers().values() if analysed or not one.only_analysed] if to is None else list(to)
    urgency, now = INTERACTIVE if interactive else BULK, timezone.now()
    rows = [(name, document_id, urgency, now) for document_id in sorted(set(document_ids)) for name in names]
    insert_rows(OutboxRow, ("consumer", "document_id", "urgency", "made_at"), rows)


def pending(name: str) -> QuerySet[OutboxRow]:
    return OutboxRow.objects.filter(consumer=name).order_by("urgency", "id")


def drain(name: str, *, interactive: bool = False) -> None:
    """Return when the follower has seen all that is announced by now, or with `interactive` the urgent part."""
    rows = pending(name).filter(urgency__lte=INTERACTIVE if interactive else BULK)
    last = rows.order_by("-id").values_list("id", flat=True).first()
    while last and rows.filter(id__lte=last).exists():
        # Whoever holds the lock may be doing our rows, so look again between short waits.
        with suppress(Timeout):
            drain_batch(name, seconds=0.2, interactive=interactive)


def drain_index(*, interactive: bool = False) -> None:
    """For work that stands whether or not the engine answers: the index catches up when it is back."""
    try:
        drain(INDEX, interactive=interactive)
    except Unavailable as outage:
        logger.warning("Search will follow later. %s", outage)


def consumer_lock(name: str, *, seconds: float = -1) -> BaseFileLock:
    """It is held while the follower works on a batch."""
    return lock(f"follower-{name}", seconds=seconds)


def drain_batch(name: str, *, seconds: float = -1, interactive: bool = False) -> int:
    """Hand the follower one bounded batch, the urgent rows first, and tell how many rows that was."""
    consumer = consumers()[name]
    if consumer.function is None:
        raise ValueError(f"The consumer {name} is drained by a process of its own.")
    with consumer_lock(name, seconds=seconds):
        rows = pending(name).filter(urgency=INTERACTIVE) if interactive else pending(name)
        batch = list(rows.values_list("id", "document_id", "urgency")[: consumer.batch])
        # After a failure rows go singly and last, so that one bad document holds up no other.
        batch = [row for row in batch if row[2] < FAILED_ONCE] or batch[:1]
        taken = OutboxRow.objects.filter(id__in=[row[0] for row in batch])
        try:
            if batch:
                import_string(consumer.function)(list(dict.fromkeys(row[1] for row in batch)))
        except (Unavailable, DatabaseError, OSError):
            raise
        except Exception:
            taken.filter(urgency__lt=LAST_IN_LINE).update(urgency=F("urgency") + FAILED_ONCE)
            raise
        taken.delete()
    return len(batch)
