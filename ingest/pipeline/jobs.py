"""The archive's work as jobs."""

import shutil
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from ingest.archive.documents import decoded_document, mark_changed
from ingest.archive.models import Document, Resource
from ingest.bulk import batched, batched_ids
from ingest.exceptions import Refusal
from ingest.jobs import process_pool
from ingest.jobs.models import Job
from ingest.jobs.runner import RunningJob
from ingest.pipeline.analysis import ANALYSED, DocumentAnalysis, PendingAnalyses
from ingest.pipeline.intake import IngestOptions, ingest_paths
from ingest.pipeline.recovery import recover_access, recover_deposits, reopen_files_that_joined_collections
from ingest.text.analysis import analyser_name, require_analyser

IDS_AT_ONCE = 5000
LONGEST_TRANSACTION = timedelta(hours=1)


def ingest(job: RunningJob, paths: list[str], intake: dict[str, Any], uploaded: bool = False) -> dict[str, Any]:
    """An uploaded file lies in a folder of its own, which goes once the archive has read it."""
    outcome = ingest_paths(paths, IngestOptions(**intake), job.report)
    if uploaded:
        for path in map(Path, paths):
            shutil.rmtree(path.parent, ignore_errors=True)
    return outcome.as_json()


def recover(job: RunningJob) -> dict[str, Any]:
    recover_access()
    reopen_files_that_joined_collections(_before_last(Job.objects.filter(kind="recover")))
    return recover_deposits(job.report).as_json()


def reanalyse(job: RunningJob) -> dict[str, Any]:
    """Read again, from the archive files, each document that another analyser made."""
    stale = Document.objects.filter(outside_collection=None).exclude(analyser=analyser_name())
    total, done = stale.filter(_changed_since_all_was_current()).count(), 0
    if total:
        require_analyser()
        for ids in batched_ids(stale, IDS_AT_ONCE):
            documents = stale.filter(id__in=ids).defer("content", "draft").order_by("language", "id")
            for language, same in groupby(documents, lambda document: document.language):
                for part in batched(same, 50):
                    done += _reanalyse(part, language)
                    job.report(done, total)
    return {"documents": done, "failed": max(0, total - done), "analyser": analyser_name()}


def _changed_since_all_was_current() -> Q:
    """Each start asks for stale documents, and without this bound would read the whole table to find none."""
    since = _before_last(Job.objects.filter(kind="reanalyse", result__analyser=analyser_name(), result__failed=0))
    return Q(resource__in=Resource.objects.filter(changed_at__gte=since)) if since else Q()


def _before_last(runs: QuerySet[Job]) -> datetime | None:
    """The last of these runs that ended well saw all that had changed by this time."""
    began = runs.filter(state=Job.State.DONE).aggregate(last=Max("started_at"))["last"]
    return began - LONGEST_TRANSACTION if began else None


def _reanalyse(documents: list[Document], language: str) -> int:
    materials = []
    for document in documents:
        try:
            materials.append(decoded_document(document))
        except Refusal:
            continue
    analyses = [
        one
        for one in PendingAnalyses(materials, language, process_pool.cores()).results().values()
        if isinstance(one, DocumentAnalysis)
    ]
    with transaction.atomic():
        rows = [Document(id=one.document_id, **{name: getattr(one, name) for name in ANALYSED}) for one in analyses]
        Document.objects.bulk_update(rows, ANALYSED)
        mark_changed((one.document_id for one in analyses), analysed=True)
    return len(analyses)
