"""Rebuilding: a new index is built beside the live one and swapped in. An interruption leaves the old one working."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from filelock import Timeout

from ingest.archive.models import Document
from ingest.bulk import batched_ids
from ingest.exceptions import Unavailable
from ingest.jobs.locks import lock
from ingest.jobs.outbox import INDEX, consumer_lock
from ingest.jobs.registry import consumers
from ingest.jobs.runner import RunningJob, enqueue_once
from ingest.progress import Report
from search.engines import current_engine
from search.engines.interface import SearchEngine
from search.indexing.indexer import new_index, write
from search.models import Index, RebuildSlice

BATCH = 1000
SLICE = 10_000
MAX_WORKERS = 256
GRACE_SECONDS = 2
"""The old index stays this long for the searches that began on it."""


def reindex(report: Report = lambda done, total: None) -> int:
    """Rebuild the index on the configured engine, and return the number of documents indexed."""
    try:
        with lock("reindex", seconds=0):
            return _rebuild(current_engine(), report)
    except Timeout:
        raise Unavailable(_("The index is already being rebuilt. Wait for that to end.")) from None


def reindex_job(job: RunningJob) -> dict[str, int]:
    return {"documents": reindex(job.report)}


def upgrade_job(job: RunningJob) -> bool:
    """Queue a rebuild if the live index is of an older format. It serves until then."""
    engine = current_engine()
    if is_old := Index.objects.filter(live=True, engine=engine.address, format__lt=engine.format).exists():
        enqueue_once("reindex")
    return is_old


def slice_job(job: RunningJob) -> None:
    """Help with a rebuild that is under way: index one slice, and call another worker to the next."""
    engine = current_engine()
    slices = RebuildSlice.objects.filter(index__engine=engine.address)
    with _claim(slices) as claimed:
        if claimed:
            enqueue_once("reindex-slice")
            _index_slice(engine, claimed, lambda done: job.report(done, max(done, SLICE)))
            enqueue_once("reindex-slice")


def _rebuild(engine: SearchEngine, report: Report) -> int:
    with consumer_lock(INDEX):
        for abandoned in Index.objects.filter(live=False):
            if abandoned.engine == engine.address:
                engine.drop(abandoned.name)
            abandoned.delete()
        # From here on the outbox consumer records each change as missed by the new index.
        index = new_index(engine, live=False)
    total = Document.objects.count()
    _index_all(engine, index, total, report)
    while _catch_up(engine, index) == BATCH:
        report(total, total)
    with consumer_lock(INDEX):
        while _catch_up(engine, index):
            pass
        former = Index.objects.filter(engine=engine.address).exclude(id=index.id)
        names = [old.name for old in former]
        with transaction.atomic():
            former.update(live=False)
            Index.objects.filter(id=index.id).update(live=True)
    time.sleep(GRACE_SECONDS if names else 0)
    with consumer_lock(INDEX):
        engine.keep_only(index.name, names)
        former.delete()
    return total


def _index_all(engine: SearchEngine, index: Index, total: int, report: Report) -> None:
    """Index every document, in slices that the workers share where the engine takes many writers."""
    count = total // SLICE + 1
    # Ids are hashes, so equal ranges of them hold about equally many documents.
    bounds = ["", *(f"{(at << 32) // count:08x}" for at in range(1, count)), ""]
    RebuildSlice.objects.bulk_create(RebuildSlice(index=index, start=start, end=end) for start, end in pairwise(bounds))
    if count > 1 and not consumers()[INDEX].has_one_writer():
        enqueue_once("reindex-slice")

    def progress(own: int) -> None:
        report(min(total, total - total * index.slices.count() // count + own), total)

    while index.slices.exists():
        with _claim(index.slices.all()) as claimed:
            if claimed:
                _index_slice(engine, claimed, progress)
            else:
                progress(0)
                time.sleep(1)


@contextmanager
def _claim(slices: QuerySet[RebuildSlice]) -> Iterator[RebuildSlice | None]:
    """Hold the first of the slices that no other worker holds."""
    with ExitStack() as held:
        for slice_id in slices.order_by("id").values_list("id", flat=True)[:MAX_WORKERS]:
            with suppress(Timeout):
                held.enter_context(lock(f"reindex-slice-{slice_id % MAX_WORKERS}", seconds=0))
                if claimed := slices.select_related("index").filter(id=slice_id).first():
                    break
        else:
            claimed = None
        yield claimed


def _index_slice(engine: SearchEngine, claimed: RebuildSlice, progress: Callable[[int], None]) -> None:
    documents = Document.objects.filter(id__gte=claimed.start)
    done = 0
    for ids in batched_ids(documents.filter(id__lt=claimed.end) if claimed.end else documents, BATCH):
        write(engine, claimed.index, ids)
        done += len(ids)
        progress(done)
    claimed.delete()


def _catch_up(engine: SearchEngine, index: Index) -> int:
    """Index one batch of the documents that changed during the build, and return its size."""
    # The rows are deleted before the documents are read, so that a change in between is recorded again.
    missed = dict(index.missed.values_list("id", "document_id")[:BATCH])
    index.missed.filter(id__in=missed).delete()
    if missed:
        write(engine, index, list(missed.values()))
    return len(missed)
