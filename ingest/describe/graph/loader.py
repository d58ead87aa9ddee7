"""The loading of queued graphs into the store, and the check that the store and the database belong together."""

import logging
import os
import secrets
import shutil
import time
from contextlib import suppress
from itertools import accumulate
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import QuerySet
from filelock import Timeout

from ingest.archive.record_changes import RDF
from ingest.bulk import batched
from ingest.describe.graph.client import FEEDING_CONSUMERS
from ingest.describe.graph.models import GraphUpdate, LastLoad
from ingest.describe.graph.protocol import folder
from ingest.describe.records.models import ResourceScan
from ingest.describe.records.policy_changes import announce_policy_changes, followed_policy, scan_whole_archive
from ingest.jobs import outbox

if TYPE_CHECKING:
    from ingest.describe.graph.graph_store import GraphStore

logger = logging.getLogger(__name__)

GRAPHS, LOAD_IDS = "graphs-v2", "loads-v2"
"""Changing these names makes every installation rebuild its store."""
MAX_GRAPHS, MAX_BYTES = 5_000, 32 << 20
"""Of one load. An urgent change waits for the load before it."""
SECONDS_TO_GATHER = 60
NEVER_LOADED = "none"


class GraphLoader:
    """The store's only writer. It opens the store only for a load or a query. Other threads may call `is_current`."""

    def __init__(self) -> None:
        self.store: GraphStore | None = None
        self._folder, self._gathering_since = folder(), time.monotonic()
        self._load_ids = [NEVER_LOADED]
        """The store's last load and, until the database has surely taken it, the one before."""
        if (self._folder / GRAPHS / "CURRENT").exists() and (self._folder / LOAD_IDS).exists():
            self._load_ids = (self._folder / LOAD_IDS).read_text(errors="replace").split()
        else:
            self._discard()

    def close(self) -> None:
        self.store = None

    def is_current(self) -> bool:
        """Return whether the store is open, holds nothing that is closed, and has every interactive change.

        A change is looked for in the order in which it moves, so it cannot slip between two of the looks.
        """
        followed_policy()
        return not (
            ResourceScan.objects.filter(urgent=True).exists()
            or outbox.has_urgent(RDF)
            or GraphUpdate.objects.filter(urgent=True).exists()
            or _last_load_id() not in self._load_ids
            or self.store is None
        )

    def catch_up(self) -> None:
        """Take one step towards being current, for a query that waits. It helps the workers, who may be busy."""
        self._open()
        announce_policy_changes(seconds=0.2)
        if outbox.has_urgent(RDF):
            with suppress(Timeout):
                outbox.drain_batch(RDF, seconds=0.2, interactive=True)
        self._load(GraphUpdate.objects.filter(urgent=True))

    def is_due(self) -> bool:
        """Return whether to take a step now. While more graphs are coming, they are gathered for a bulk load."""
        ids = GraphUpdate.objects.order_by("id").values_list("id", flat=True)
        if not ids.exists():
            self._gathering_since = time.monotonic()
            return _last_load_id() not in self._load_ids
        return (
            time.monotonic() - self._gathering_since > SECONDS_TO_GATHER
            or ids.filter(urgent=True).exists()
            or not any(outbox.pending(name).filter(urgency=outbox.BULK).exists() for name in FEEDING_CONSUMERS)
            or ids[MAX_GRAPHS - 1 :].exists()
        )

    def step(self) -> bool:
        """Load one batch, the urgent graphs if there are any, and return whether there was one."""
        self._open()
        return self._load(GraphUpdate.objects.filter(urgent=True)) or self._load(GraphUpdate.objects.all())

    def _load(self, queue: QuerySet[GraphUpdate]) -> bool:
        sizes = dict(queue.order_by("id").values_list("id", "size")[:MAX_GRAPHS])
        ids = [key for key, end in zip(sizes, accumulate(sizes.values()), strict=True) if end - sizes[key] < MAX_BYTES]
        if not ids:
            return False
        store, load_id = self._open(), secrets.token_hex(16)
        updates = [update for batch in batched(ids) for update in GraphUpdate.objects.filter(id__in=batch)]
        self._set_load_ids([_last_load_id(), load_id])
        store.apply(updates)
        with transaction.atomic():
            LastLoad.objects.update_or_create(id=1, defaults={"load_id": load_id})
            for batch in batched(ids):
                GraphUpdate.objects.filter(id__in=batch).delete()
        self._set_load_ids([load_id])
        self._gathering_since = time.monotonic()
        return True

    def _open(self) -> "GraphStore":
        """Open the store. One that is damaged, lost, or older or newer than the database is filled anew."""
        from ingest.describe.graph.graph_store import GraphStore

        if _last_load_id() not in self._load_ids:
            logger.warning("The RDF store does not match the database, and is made anew.")
            self._start_anew()
        if self.store is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                self.store = GraphStore(self._folder / GRAPHS)
            except (RuntimeError, FileNotFoundError) as error:
                logger.warning("The RDF store is damaged, and is made anew: %s", error)
                self._start_anew()
                self.store = GraphStore(self._folder / GRAPHS)
        return self.store

    def _start_anew(self) -> None:
        self._discard()
        with transaction.atomic():
            LastLoad.objects.all().delete()
            scan_whole_archive()

    def _discard(self) -> None:
        self.store = None
        with suppress(FileNotFoundError):
            (self._folder / LOAD_IDS).unlink(missing_ok=True)
            shutil.rmtree(self._folder)
        self._folder.mkdir(parents=True)
        self._load_ids = [NEVER_LOADED]

    def _set_load_ids(self, load_ids: list[str]) -> None:
        fresh = self._folder / f"{LOAD_IDS}.new"
        with fresh.open("w") as stream:
            stream.write(" ".join(load_ids))
            stream.flush()
            os.fsync(stream.fileno())
        fresh.replace(self._folder / LOAD_IDS)
        self._load_ids = load_ids


def _last_load_id() -> str:
    return LastLoad.objects.values_list("load_id", flat=True).first() or NEVER_LOADED
