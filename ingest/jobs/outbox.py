"""The outbox, which keeps derived data current: a change adds a row for each consumer, and each drains its own."""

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
"""The consumer that makes pages searchable."""
INTERACTIVE, BULK, FAILED_ONCE = 0, 1, 2
MAX_URGENCY = 100


def announce(
    document_ids: Iterable[str], *, interactive: bool = False, analysed: bool = False, to: Iterable[str] | None = None
) -> None:
    """Add outbox rows for changed documents. Call it in the transaction that changes them.

    `analysed` means that their text is new, or that they are gone. `to` limits it to the named consumers.
    """
    concerned = (name for name, consumer in consumers().items() if analysed or not consumer.only_analysed)
    names = list(concerned if to is None else to)
    urgency, now = INTERACTIVE if interactive else BULK, timezone.now()
    rows = [(name, document_id, urgency, now) for document_id in sorted(set(document_ids)) for name in names]
    insert_rows(OutboxRow, ("consumer", "document_id", "urgency", "made_at"), rows)


def pending(name: str) -> QuerySet[OutboxRow]:
    return OutboxRow.objects.filter(consumer=name).order_by("urgency", "id")


def drain(name: str, *, interactive: bool = False) -> None:
    """Process the consumer's rows that are pending now; with `interactive`, only the urgent ones."""
    rows = pending(name).filter(urgency__lte=INTERACTIVE if interactive else BULK)
    last = rows.order_by("-id").values_list("id", flat=True).first()
    while last and rows.filter(id__lte=last).exists():
        # Whoever holds the lock may be doing our rows, so look again between short waits.
        with suppress(Timeout):
            drain_batch(name, seconds=0.2, interactive=interactive)


def drain_index(*, interactive: bool = False) -> None:
    """Drain the index's rows. An outage of the engine is only logged: the index catches up later."""
    try:
        drain(INDEX, interactive=interactive)
    except Unavailable as outage:
        logger.warning("Search will follow later. %s", outage)


def consumer_lock(name: str, *, seconds: float = -1) -> BaseFileLock:
    """Return the lock that is held while the consumer processes a batch."""
    return lock(f"follower-{name}", seconds=seconds)


def drain_batch(name: str, *, seconds: float = -1, interactive: bool = False) -> int:
    """Give the consumer one batch, urgent rows first, and return the number of rows."""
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
            taken.filter(urgency__lt=MAX_URGENCY).update(urgency=F("urgency") + FAILED_ONCE)
            raise
        taken.delete()
    return len(batch)
