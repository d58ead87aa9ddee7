"""Every document's suggested classes, as statements of its draft: that is how search and readers get them."""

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
FEWEST_WORDS = 5
LEAST_SCORE = 0.3
"""Readers are shown no class that is less likely."""
MOST = 2
BATCH = 5000


def draft_classes(document_ids: list[str]) -> None:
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
        asked = SuggestOptions(
            MOST, explained=False, resource_id=document.resource_id, ruled_out=rejected[document.resource_id]
        )
        found = [] if document.placeholder or len(text.words) < FEWEST_WORDS else suggest(classifier, text, asked)
        drafts[document.id] = [
            Statement(Element.SUBJECT, one.notation, Source.CLASSIFIER, UDC, edition=classifier.scheme.edition)
            for one in found
            if one.score >= LEAST_SCORE
        ]
    with transaction.atomic():
        set_drafted(Source.CLASSIFIER, drafts)
        Proposal.objects.filter(resource_id__in=resource_ids).delete()


def rejected_for(resource_ids: Iterable[str]) -> dict[str, set[str]]:
    """By resource id, the suggestions that librarians rejected."""
    rejected = defaultdict(set)
    rows = Decision.objects.filter(resource_id__in=list(resource_ids), verdict=Decision.Verdict.REJECTED)
    for resource_id, suggested in rows.values_list("resource_id", "suggested"):
        rejected[resource_id].add(suggested)
    return rejected


def start_redrafting() -> None:
    """Call it when the scheme or the model has changed."""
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
