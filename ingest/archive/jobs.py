"""The archive's work as jobs."""

import shutil
from pathlib import Path
from typing import Any

from django.db import transaction

from ingest.archive import pool
from ingest.archive.analysing import Analysing, Analysis
from ingest.archive.documents import mark_changed, material_for
from ingest.archive.intake import Intake, ingest_paths
from ingest.archive.models import Document
from ingest.archive.recovery import recover_access, recover_deposits
from ingest.jobs.running import RunningJob
from ingest.refusal import Refusal
from ingest.rows import parts_of
from ingest.text.analysis import analyser_name, require_analyser

ANALYSED = ("language", "title", "analyser", "draft", "content")


def ingest(job: RunningJob, paths: list[str], intake: dict[str, Any], uploaded: bool = False) -> dict[str, Any]:
    """An uploaded file lies in a folder of its own, which goes once the archive has read it."""
    outcome = ingest_paths(paths, Intake(**intake), job.report)
    if uploaded:
        for path in map(Path, paths):
            shutil.rmtree(path.parent, ignore_errors=True)
    return outcome.as_json()


def recover(job: RunningJob) -> dict[str, Any]:
    recover_access()
    return recover_deposits(job.report).as_json()


def reanalyse(job: RunningJob) -> dict[str, int]:
    """Read again, from the archive files, each document that another analyser made."""
    stale = (
        Document.objects.filter(outside_collection=None).exclude(analyser=analyser_name()).order_by("language", "id")
    )
    ids = list(stale.values_list("id", flat=True))
    if ids:
        require_analyser()
    done = 0
    for part in parts_of(ids, 50):
        documents = list(stale.filter(id__in=part).defer("content", "draft"))
        for language in {document.language for document in documents}:
            done += _reanalyse([document for document in documents if document.language == language], language)
        job.report(done, len(ids))
    return {"documents": done, "failed": len(ids) - done}


def _reanalyse(documents: list[Document], language: str) -> int:
    materials = []
    for document in documents:
        try:
            materials.append(material_for(document))
        except Refusal:
            continue
    analyses = [
        one for one in Analysing(materials, language, pool.cores()).results().values() if isinstance(one, Analysis)
    ]
    with transaction.atomic():
        rows = [Document(id=one.document_id, **{name: getattr(one, name) for name in ANALYSED}) for one in analyses]
        Document.objects.bulk_update(rows, ANALYSED)
        mark_changed((one.document_id for one in analyses), analysed=True)
    return len(analyses)
