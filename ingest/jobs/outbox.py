"""The outbox, which keeps derived data current: a change adds a row for each consumer, and workers drain them.

A consumer's rows are split into parts by a hash of their key. A worker leases the parts that fill one batch, so all
rows of one document are with one worker at a time.
"""

import logging
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from django.conf import settings
from django.db import DataError, Error
from django.db.models import F, Max, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from filelock import Timeout

from ingest.bulk import insert_rows
from ingest.exceptions import Unavailable
from ingest.jobs.locks import lock_set, tries, wait_for_lock
from ingest.jobs.locks.interface import LockSet
from ingest.jobs.models import OutboxRow
from ingest.jobs.outages import when_database_answers
from ingest.jobs.registry import OutboxConsumer, consumers

logger = logging.getLogger(__name__)

INDEX = "index"
"""The consumer that makes pages searchable."""
PARTS = 64
"""How many workers can serve one consumer at once. Rows store their part, so a change needs a migration."""
INTERACTIVE, BULK, FAILED_ONCE = 0, 1, 2
"""A row's urgency. Each failure adds `FAILED_ONCE`, so an interactive row's stays even."""
MAX_URGENCY = 100
SECONDS_BETWEEN_LEASE_TRIES = 0.25
"""A try takes several queries, so a worker that waits for a part must not spin."""


class _Row(NamedTuple):
    id: int
    document_id: str
    part: int


def announce(
    document_ids: Iterable[str], *, interactive: bool = False, analysed: bool = False, to: Iterable[str] | None = None
) -> None:
    """Add outbox rows for changed documents. Call it in the transaction that changes them.

    `analysed` means that their text is new, or that they are gone. `to` limits it to the named consumers.
    """
    concerned = (name for name, consumer in consumers().items() if consumer.hears(analysed=analysed))
    names = list(concerned if to is None else to)
    urgency, now = INTERACTIVE if interactive else BULK, timezone.now()
    rows = [(name, key, part_of(key), urgency, now) for key in sorted(set(document_ids)) for name in names]
    insert_rows(OutboxRow, ("consumer", "document_id", "part", "urgency", "made_at"), rows)


def part_of(key: str) -> int:
    return zlib.crc32(key.encode()) % PARTS


def pending(name: str) -> QuerySet[OutboxRow]:
    """Return the consumer's rows, the most urgent and oldest first. A row stays until its batch is done."""
    return OutboxRow.objects.filter(consumer=name).order_by("urgency", "id")


def has_urgent(name: str) -> bool:
    """Tell whether a row that was announced as interactive is not done yet, even if the consumer has failed on it."""
    return pending(name).filter(urgency__in=range(INTERACTIVE, MAX_URGENCY + 1, FAILED_ONCE)).first() is not None


def next_row(name: str, *, interactive: bool = False, failed: bool = True) -> OutboxRow | None:
    """Return the next row: with `interactive` only an urgent one, and one that has failed only if `failed`."""
    row = pending(name).first()
    return row if row and row.urgency <= _max_urgency(interactive, failed) else None


def drain(name: str, *, interactive: bool = False) -> None:
    """Process the consumer's rows that are pending now; with `interactive`, only the urgent ones."""
    last = OutboxRow.objects.aggregate(last=Max("id"))["last"] or 0
    for urgency in (INTERACTIVE,) if interactive else (INTERACTIVE, BULK):
        while (oldest := pending(name).filter(urgency=urgency).first()) and oldest.id <= last:
            # Other workers may be doing our rows, so look again between short waits.
            with suppress(Timeout):
                drain_batch(name, seconds=0.5, interactive=interactive, failed=False)


def drain_index(*, interactive: bool = False) -> None:
    """Drain the index's rows. An outage of the engine is only logged: the index catches up later."""
    try:
        drain(INDEX, interactive=interactive)
    except Unavailable as outage:
        logger.warning("Search will follow later. %s", outage)


@contextmanager
def consumer_lock(name: str, *, seconds: float = -1) -> Iterator[None]:
    """Hold all the consumer's parts, once the batches in progress have ended. No new batch starts meanwhile."""
    with lock_set() as locks:
        wait_for_lock(locks, _gate(name), seconds)
        missing = {_part_lock(name, part) for part in range(1 if consumers()[name].has_one_writer() else PARTS)}
        for _ in tries(name, seconds):
            if not (missing := missing - locks.take(missing)):
                break
        yield


def drain_batch(name: str, *, seconds: float = -1, interactive: bool = False, failed: bool = True) -> int:
    """Give the consumer one batch, and return the number of rows. `next_row` explains the choice of rows.

    If others hold the parts of all waiting rows, it waits for ever, or raises `filelock.Timeout` after `seconds`.
    """
    consumer = consumers()[name]
    with lock_set() as locks:
        for _ in tries(name, seconds, pause=SECONDS_BETWEEN_LEASE_TRIES):
            if not next_row(name, interactive=interactive, failed=failed):
                break
            if locks.is_free(_gate(name)) and (leased := _lease(consumer, locks, _max_urgency(interactive, failed))):
                urgency, batch = leased
                try:
                    _process(consumer.function, batch)
                finally:
                    if locks.is_lost():
                        locks.release()
                        _announce_again(name, batch, urgency)
                return len(batch)
            locks.release()
    return 0


def blames_rows(error: Exception) -> bool:
    """Tell whether a consumer's error may come from a document, and not from an outage or a deadlock."""
    return isinstance(error, DataError) or not isinstance(error, Unavailable | Error | OSError)


def _lease(consumer: OutboxConsumer, locks: LockSet, max_urgency: int) -> tuple[int, list[_Row]] | None:
    """Lease a batch of the most urgent rows that nobody else holds. Urgent rows never share one with bulk rows."""
    for least in range(INTERACTIVE, min(max_urgency, FAILED_ONCE) + 1):
        oldest = pending(consumer.name).filter(urgency__gte=least).first()
        if oldest and min(oldest.urgency, FAILED_ONCE) == least:
            rows = pending(consumer.name).filter(urgency=oldest.urgency)
            # After a failure rows go singly and last, so that one bad document holds up no other.
            size = consumer.batch if least < FAILED_ONCE else 1
            if consumer.has_one_writer():
                if not locks.take([_part_lock(consumer.name, 0)]):
                    return None
                batch = _read(rows, size)
            else:
                batch = _lease_parts(consumer.name, locks, rows, oldest.part, size)
            if batch:
                return oldest.urgency, sorted(batch)
    return None


def _lease_parts(name: str, locks: LockSet, rows: QuerySet[OutboxRow], start: int, size: int) -> list[_Row]:
    """Lease as few parts as fill a batch, going round from `start`: one of a long backlog, all of a short one."""
    rows, batch = rows.order_by("part", "id"), list[_Row]()
    for first, end in ((start, PARTS), (0, start)):
        while (room := size - len(batch)) and (seen := _read(rows.filter(part__gte=first, part__lt=end), room)):
            names = {_part_lock(name, row.part): row.part for row in seen}
            if held := {names[taken] for taken in locks.take(names)}:
                # The last holder may have finished these rows since they were seen.
                fresh = _read(rows.filter(part__range=(min(held), max(held))), room)
                batch += (row for row in fresh if row.part in held)
            first = seen[-1].part + 1
    return batch


def _read(rows: QuerySet[OutboxRow], limit: int) -> list[_Row]:
    return list(map(_Row._make, rows.values_list(*_Row._fields)[:limit]))


def _process(function: str, batch: list[_Row]) -> None:
    taken = OutboxRow.objects.filter(id__in=[row.id for row in batch])
    try:
        import_string(function)(list(dict.fromkeys(row.document_id for row in batch)))
    except Exception as error:
        if blames_rows(error):
            taken.filter(urgency__lt=MAX_URGENCY).update(urgency=F("urgency") + FAILED_ONCE)
        raise
    taken.delete()


def _announce_again(name: str, batch: list[_Row], urgency: int) -> None:
    """Have a batch whose lease was lost done once more.

    Its queries were refused from then on. But a write to the search engine cannot be refused, and may have replaced
    a newer one by the next holder.
    """
    keys, interactive = [row.document_id for row in batch], urgency % FAILED_ONCE == INTERACTIVE
    patience = settings.HRAMBA_LEASE_SECONDS
    when_database_answers(lambda: announce(keys, interactive=interactive, to=[name]), seconds=patience)


def _max_urgency(interactive: bool, failed: bool) -> int:
    return INTERACTIVE if interactive else MAX_URGENCY + 1 if failed else BULK


def _gate(name: str) -> str:
    return f"follower-{name}"


def _part_lock(name: str, part: int) -> str:
    return f"follower-{name}-{part}"
