"""Suggested classes, stored as statements in each document's draft, where search and readers find them."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction

from classify.models import Decision, Proposal
from ingest.archive.models import Document
from ingest.bulk import batched_ids
from ingest.describe.records.record_values import set_drafted
from ingest.jobs.outbox import announce
from ingest.jobs.runner import RunningJob, enqueue_once
from ingest.metadata.statements import UDC, Element, Source, Statement

CONSUMER = "udc"
MIN_WORDS = 5
MIN_SCORE = 0.3
"""Readers are shown no class that is less likely."""
MAX_DRAFTED = 2
BATCH = 5000


def draft_classes(document_ids: list[str]) -> None:
    """Store each document's likeliest classes in its draft. This is the outbox consumer."""
    from classify.learning.texts import text_of_stored
    from classify.udc.current_classifier import current_classifier  # NumPy and SciPy are slow to import.
    from classify.udc.suggestions import SuggestOptions, suggest

    classifier = current_classifier()
    documents = list(Document.objects.filter(id__in=document_ids).only("resource_id", "placeholder", "content"))
    resource_ids = {document.resource_id for document in documents}
    rejected = rejected_for(resource_ids)
    drafts = {}
    for document in documents:
        if (text := text_of_stored(document.content)) is None:
            continue
        options = SuggestOptions(
            MAX_DRAFTED, explained=False, resource_id=document.resource_id, ruled_out=rejected[document.resource_id]
        )
        found = [] if document.placeholder or len(text.words) < MIN_WORDS else suggest(classifier, text, options)
        drafts[document.id] = [
            Statement(Element.SUBJECT, suggestion.notation, Source.CLASSIFIER, UDC, edition=classifier.scheme.edition)
            for suggestion in found
            if suggestion.score >= MIN_SCORE
        ]
    with transaction.atomic():
        set_drafted({Source.CLASSIFIER: drafts})
        Proposal.objects.filter(resource_id__in=resource_ids).delete()


def rejected_for(resource_ids: Iterable[str]) -> dict[str, set[str]]:
    """Return the notations that librarians rejected, by resource id."""
    rejected = defaultdict(set)
    rows = Decision.objects.filter(resource_id__in=list(resource_ids), verdict=Decision.Verdict.REJECTED)
    for resource_id, suggested in rows.values_list("resource_id", "suggested"):
        rejected[resource_id].add(suggested)
    return rejected


def start_redrafting() -> None:
    """Discard all proposals and queue a redraft. Call this when the scheme or the model has changed."""
    Proposal.objects.all().delete()
    if Document.objects.exists():
        enqueue_once("udc-redraft")


def redraft_all(job: RunningJob) -> dict[str, int]:
    done, total = 0, Document.objects.count()
    for ids in batched_ids(Document.objects.all(), BATCH):
        announce(ids, to=[CONSUMER])
        done += len(ids)
        job.report(done, total)
    return {"documents": done}
