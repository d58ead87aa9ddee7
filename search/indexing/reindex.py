"""Rebuilding: a new index is built beside the live one and swapped in. An interruption leaves the old one working."""

import time

from django.db import transaction
from django.utils.translation import gettext as _
from filelock import Timeout

from ingest.archive.models import Document
from ingest.bulk import batched_ids
from ingest.exceptions import Unavailable
from ingest.jobs.locks import lock
from ingest.jobs.outbox import INDEX, consumer_lock
from ingest.jobs.runner import RunningJob
from ingest.progress import Report
from search.engines import current_engine
from search.engines.interface import SearchEngine
from search.indexing.indexer import new_index, write
from search.models import Index

BATCH = 1000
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


def _rebuild(engine: SearchEngine, report: Report) -> int:
    with consumer_lock(INDEX):
        for abandoned in Index.objects.filter(live=False):
            if abandoned.engine == engine.address:
                engine.drop(abandoned.name)
            abandoned.delete()
        # From here on the outbox consumer records each change as missed by the new index.
        index = new_index(engine, live=False)
    done, total = 0, Document.objects.count()
    for ids in batched_ids(Document.objects.all(), BATCH):
        write(engine, index, ids)
        done += len(ids)
        report(done, max(done, total))
    while _catch_up(engine, index) == BATCH:
        report(done, max(done, total))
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
    return done


def _catch_up(engine: SearchEngine, index: Index) -> int:
    """Index one batch of the documents that changed during the build, and return its size."""
    # The rows are deleted before the documents are read, so that a change in between is recorded again.
    missed = dict(index.missed.values_list("id", "document_id")[:BATCH])
    index.missed.filter(id__in=missed).delete()
    if missed:
        write(engine, index, list(missed.values()))
    return len(missed)
