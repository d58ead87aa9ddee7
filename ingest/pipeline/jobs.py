"""The `ingest` and `reanalyse` jobs."""

import shutil
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from django.db import transaction

from ingest.archive.documents import decoded_document, mark_changed
from ingest.archive.models import ArchiveFile, Document
from ingest.bulk import batched, batched_ids, update_rows
from ingest.exceptions import Refusal
from ingest.jobs import process_pool
from ingest.jobs.runner import RunningJob, run_now
from ingest.pipeline.analysis import ANALYSED, DocumentAnalysis, PendingAnalyses
from ingest.pipeline.intake import IngestOptions, ingest_paths
from ingest.text.analysis import analyser_name, require_analyser

IDS_AT_ONCE = 5000


def ingest(job: RunningJob, paths: list[str], intake: dict[str, Any], uploaded: bool = False) -> dict[str, Any]:
    """Ingest files. An uploaded file has a folder of its own, which is deleted afterwards."""
    result = ingest_paths(paths, IngestOptions(**intake), job.report)
    damaged = ArchiveFile.objects.filter(verifications__latest=True, verifications__sound=False)
    if mended := sorted(set(damaged.values_list("id", flat=True)).intersection(result.file_ids)):
        run_now("reverify", file_ids=mended)
    if uploaded:
        for path in map(Path, paths):
            shutil.rmtree(path.parent, ignore_errors=True)
    return result.as_json()


def reanalyse(job: RunningJob) -> dict[str, Any]:
    """Analyse again, from the archive files, each document that another analyser made."""
    pages, name = Document.objects.filter(outside_collection=None), analyser_name()
    # Two ranges are read from the index. “Not equal” would read every document, at every start.
    total, done = pages.filter(analyser__lt=name).count() + pages.filter(analyser__gt=name).count(), 0
    stale = pages.exclude(analyser=name)
    if total:
        require_analyser()
        for ids in batched_ids(stale, IDS_AT_ONCE):
            documents = stale.filter(id__in=ids).defer("content", "draft").order_by("language", "id")
            for language, same in groupby(documents, lambda document: document.language):
                for batch in batched(same, 50):
                    done += _reanalyse(batch, language)
                    job.report(done, total)
    return {"documents": done, "failed": max(0, total - done), "analyser": name}


def _reanalyse(documents: list[Document], language: str) -> int:
    payloads = []
    for document in documents:
        with suppress(Refusal):
            payloads.append(decoded_document(document))
    results = PendingAnalyses(payloads, language, process_pool.cores()).results()
    analyses = {key: result for key, result in results.items() if isinstance(result, DocumentAnalysis)}
    with transaction.atomic():
        rows = [Document(id=key, **{name: getattr(analyses[key], name) for name in ANALYSED}) for key in analyses]
        update_rows(rows, ANALYSED)
        mark_changed(analyses, analysed=True)
    return len(analyses)
