"""The enrichment steps that draft subjects and relations, and the renewal of the frequencies that subjects rest on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from django.db import transaction

from ingest.archive.models import Document
from ingest.describe.records.frequencies import (
    SAMPLE,
    DocumentFrequencies,
    count_frequencies,
    current_frequencies,
    frequencies_of,
    save_snapshot,
)
from ingest.describe.records.models import DraftSupplement
from ingest.describe.records.relations import drafted_relations
from ingest.describe.records.subjects import drafted_subjects
from ingest.describe.records.supplements import Supplement
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from ingest.jobs.runner import RunningJob, enqueue_once
from ingest.metadata.statements import Source
from ingest.pipeline.enrichment.steps import LoadedDocument, Step
from ingest.pipeline.enrichment.sweeps import redo_all
from ingest.summaries.totals import document_count
from ingest.text.content import Content

SMALL_ARCHIVE = 200
"""Up to this many documents, every change renews the frequencies and all subjects."""
GROWTH, DAILY_GROWTH = 0.25, 0.01
PAGES_TRIED = 100
MAX_DRIFT = 0.1
"""Subjects are redrafted when new frequencies would replace more than this share of them."""


class SubjectsStep(Step):
    def __init__(self, documents: Sequence[Document]) -> None:
        super().__init__(documents)
        self._frequencies = current_frequencies()
        if _has_outgrown(self._frequencies, GROWTH):
            enqueue_once("frequencies")

    def derive(self, loaded: LoadedDocument, read: None) -> Iterator[Supplement]:
        yield Supplement(loaded.document.id, Source.WORDS, drafted_subjects(loaded.content, self._frequencies))


class LinksStep(Step):
    def derive(self, loaded: LoadedDocument, read: None) -> Iterator[Supplement]:
        yield Supplement(loaded.document.id, Source.LINKS, drafted_relations(loaded.content, loaded.document.url))


def renew_daily(job: RunningJob) -> bool:
    return renew_frequencies(DAILY_GROWTH)


def renew_frequencies(growth: float) -> bool:
    """Count a new snapshot if the archive's size has moved by `growth`, and redraft the subjects that need it.

    Subjects that rest on a full sample are never redrafted here, so the cost is bounded in any archive.
    """
    if not _has_outgrown(current_frequencies(), growth):
        return False
    with lock("frequencies"):
        if not _has_outgrown(former := current_frequencies(), growth):
            return False
        snapshot = count_frequencies()
        is_small = min(former.archive_size, snapshot.archive_size) <= SMALL_ARCHIVE
        redrafts = is_small or (former.archive_size < SAMPLE and _drift(frequencies_of(snapshot)) > MAX_DRIFT)
        with transaction.atomic():
            save_snapshot(snapshot)
            if redrafts:
                redo_all("subjects")
    return True


def _has_outgrown(frequencies: DocumentFrequencies, growth: float) -> bool:
    counted, size = frequencies.archive_size, document_count()
    return abs(size - counted) > (growth * counted if size > SMALL_ARCHIVE else 0)


def _drift(frequencies: DocumentFrequencies) -> float:
    """Return the share of the drafted subjects that these frequencies would replace, in an even sample of pages."""
    kept = total = 0
    drafts = DraftSupplement.objects.filter(source=Source.WORDS).order_by("document_id")[:PAGES_TRIED]
    for stored, packed in drafts.values_list("statements", "document__content"):
        with suppress(Refusal):
            subjects = {subject.value for subject in drafted_subjects(Content.unpack(packed), frequencies)}
            kept += sum(statement["value"] in subjects for statement in stored)
            total += len(stored)
    return 1 - kept / total if total else 1
