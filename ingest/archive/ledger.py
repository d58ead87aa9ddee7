"""The ledger: the one journal of all that opens, closes, removes or mints.

An entry gives the whole new state of one thing, such as a rule, or says that it is removed. The highest revision wins,
so entries can be read twice and in any order. The database learns of a change only by reading its entry back, so
recovery after a crash or a restore runs the same code as the change did.
"""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from ingest.archive import ledger_files
from ingest.archive.ledger_files import LedgerEntry
from ingest.archive.models import LedgerPosition, LedgerState
from ingest.bulk import batched
from ingest.jobs.locks import lock
from ingest.jobs.registry import ledger_handlers

logger = logging.getLogger(__name__)

BATCH_SIZE = 200

State = dict[str, Any]


class EntryKind(StrEnum):
    """What an entry is about. A link's entry names no kind, and its state is kept in the link's own row."""

    ACCOUNT = "account"
    API_KEY = "api_key"
    COLLECTION = "collection"
    FILE = "file"
    LIST = "list"
    PURGE = "purge"
    RULE = "rule"
    SIGNING_KEY = "signing_key"
    TIMESTAMP = "timestamp"


@contextmanager
def locked() -> Iterator[None]:
    """Take the ledger's write lock and bring the database up to date. Never call this inside a transaction."""
    with lock("ledger"):
        apply_unread()
        yield


def write(kind: EntryKind, states: Mapping[str, State | None], *, by: str = "") -> None:
    """Record the new state of each thing by its key, None if it is removed, and apply it. Call inside `locked`."""
    for keys in batched(states, BATCH_SIZE):
        known = {row.key: row for row in LedgerState.objects.filter(kind=kind, key__in=keys)}
        revisions = {key: known[key].revision + 1 if key in known else 1 for key in keys}
        if changed := [key for key in keys if key not in known or known[key].state != states[key]]:
            ledger_files.append(
                {"kind": kind, "key": key, "revision": revisions[key], "by": by, "state": states[key]}
                for key in changed
            )
            apply_unread()


def state_of(kind: EntryKind, key: str) -> State | None:
    """Return a thing's newest state, or None if it is unknown or removed."""
    return LedgerState.objects.filter(kind=kind, key=key).values_list("state", flat=True).first()


def unsettled(kind: EntryKind) -> QuerySet[LedgerState]:
    """Return the states whose long work, such as reading or removing a file, is not finished."""
    return LedgerState.objects.filter(kind=kind, settled=False).order_by("id")


def settle(kind: EntryKind, key: str) -> None:
    unsettled(kind).filter(key=key).update(settled=True)


def catch_up() -> None:
    """Apply the entries that the database has not seen. With none, this costs two queries."""
    if _unread_files() or LedgerState.objects.filter(applied=False).exists():
        with lock("ledger"):
            apply_unread()


def apply_unread() -> None:
    """Read all new entries, and then apply each thing's newest state, so that no earlier state ever shows."""
    for path, offset in _unread_files():
        _read_file(path, offset)
    handlers = ledger_handlers()
    while rows := list(LedgerState.objects.filter(applied=False).order_by("id")[:BATCH_SIZE]):
        with transaction.atomic():
            for row in rows:
                row.settled = row.kind in handlers and import_string(handlers[row.kind])(row.key, row.state, row.by)
                row.applied = True
                row.save(update_fields=["applied", "settled"])


def read_again() -> None:
    """Read the ledger from its start, because a file was mended or replaced before the offset already read."""
    with lock("ledger"):
        LedgerPosition.objects.all().delete()
        apply_unread()


def repair() -> None:
    """Give the database the states that it lacks, and the ledger those that it has lost."""
    catch_up()
    # The database is read first, so that a state written meanwhile is never taken for one that the ledger lacks.
    in_database = {row[:2]: row[2] for row in LedgerState.objects.values_list("kind", "key", "revision")}
    in_ledger: dict[tuple[str, str], int] = {}
    for entry in ledger_files.entries():
        if "kind" in entry:
            thing = (entry["kind"], entry["key"])
            in_ledger[thing] = max(entry["revision"], in_ledger.get(thing, 0))
    if any(revision > in_database.get(thing, 0) for thing, revision in in_ledger.items()):
        read_again()
    for lost in batched(thing for thing, revision in in_database.items() if revision > in_ledger.get(thing, 0)):
        with locked():
            states = LedgerState.objects.values("kind", "key", "revision", "by", "state")
            ledger_files.append(dict(states.get(kind=kind, key=key)) for kind, key in lost)
            apply_unread()


def _unread_files() -> list[tuple[Path, int]]:
    seen = dict(LedgerPosition.objects.values_list("name", "offset"))
    files = [(path, seen.get(path.name, 0), path.stat().st_size) for path in ledger_files.paths()]
    # A file that has shrunk, or has no line at the offset, came from a backup. Reading it all again does no harm.
    return [
        (path, offset if offset < size and ledger_files.starts_line(path, offset) else 0)
        for path, offset, size in files
        if offset != size
    ]


def _read_file(path: Path, offset: int) -> None:
    lines = ledger_files.lines(path, offset)
    while True:
        batch = list(islice(lines, BATCH_SIZE))
        with transaction.atomic():
            for line in batch:
                if entry := ledger_files.parse(line):
                    _store(entry)
                elif ledger_files.is_damaged(line):
                    logger.warning("The ledger file %s has a damaged line at offset %d.", path.name, offset)
                offset += len(line)
            LedgerPosition.objects.update_or_create(name=path.name, defaults={"offset": offset})
        if len(batch) < BATCH_SIZE:
            return


def _store(entry: LedgerEntry) -> None:
    if "kind" not in entry:
        import_string(ledger_handlers()["link"])(entry)
        return
    values = {name: entry[name] for name in ("revision", "by", "state")} | {"applied": False, "settled": False}
    row, is_new = LedgerState.objects.get_or_create(kind=entry["kind"], key=entry["key"], defaults=values)
    if not is_new and row.revision < entry["revision"]:
        LedgerState.objects.filter(id=row.id).update(**values)
