"""The enrichment of drafts with subjects and relations, after ingest and off its hot path."""

from contextlib import suppress

from django.db import transaction

from ingest.archive.models import Document
from ingest.bulk import batched
from ingest.describe.records.frequencies import count_frequencies, current_frequencies, save_snapshot
from ingest.describe.records.record_values import set_drafted
from ingest.describe.records.relations import link_relations, top_relations
from ingest.describe.records.subjects import drafted_subjects
from ingest.exceptions import Refusal
from ingest.jobs.outbox import announce, pending
from ingest.jobs.runner import RunningJob
from ingest.metadata.statements import Source
from ingest.text.content import Content

CONSUMER = "subjects"
SMALL_ARCHIVE = 200
"""Up to this many documents, every change renews the frequencies."""
GROWTH, DAILY_GROWTH = 0.25, 0.01


def enrich_drafts(document_ids: list[str]) -> None:
    renew_frequencies(GROWTH)
    frequencies = current_frequencies()
    subjects, relations = {}, {}
    for document_id, url, packed in Document.objects.filter(id__in=document_ids).values_list("id", "url", "content"):
        with suppress(Refusal):  # A damaged text would fail at every try, and its change would wait for ever.
            content = Content.unpack(packed)
            subjects[document_id] = drafted_subjects(content, frequencies)
            relations[document_id] = top_relations(link_relations(content, url), url)
    set_drafted({Source.LINKS: relations, Source.WORDS: subjects})


def renew_daily(job: RunningJob) -> bool:
    return renew_frequencies(DAILY_GROWTH)


def renew_frequencies(growth: float) -> bool:
    """Recount the frequencies, and queue all subjects for redrafting, if the archive's size has moved by `growth`."""
    counted, size = current_frequencies().archive_size, Document.objects.count()
    if abs(size - counted) <= (growth * counted if size > SMALL_ARCHIVE else 0):
        return False
    snapshot = count_frequencies()
    with transaction.atomic():
        save_snapshot(snapshot)
        waiting = pending(CONSUMER).order_by().values("document_id")
        others = Document.objects.exclude(id__in=waiting).values_list("id", flat=True)
        for batch in batched(others.iterator(), 5000):
            announce(batch, to=[CONSUMER])
    return True
