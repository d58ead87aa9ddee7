"""Proposals: the first suggestion for each record under review that has no class yet, stored to order the queue."""

from django.db.models import Exists, OuterRef, QuerySet

from classify.learning.resource_texts import texts_of
from classify.models import Proposal
from classify.udc.current_classifier import current_classifier
from classify.udc.drafts import rejected_for
from classify.udc.suggestions import SuggestOptions, suggest
from ingest.access import ANY_LIBRARIAN, Policy
from ingest.archive.models import Resource
from ingest.describe.records.described_resources import listed_resources
from ingest.describe.records.models import Review
from ingest.jobs.runner import RunningJob, enqueue_once

BATCH = 200


def undecided() -> QuerySet[Resource]:
    under_review = [Review.State.QUEUED, Review.State.SKIPPED, Review.State.APPROVED]
    return Resource.objects.filter(review__state__in=under_review, review__classes__isnull=True)


def waiting(policy: Policy) -> QuerySet[Proposal]:
    """Return the proposals for the undecided records that this librarian may see."""
    shown = (undecided() & listed_resources(policy)).filter(id=OuterRef("resource_id"))
    return Proposal.objects.filter(Exists(shown)).select_related("resource")


def refresh() -> int:
    """Make one batch of proposals now, queue a job for the rest, and return how many are left."""
    _propose_batch()
    if left := _without_proposal().count():
        enqueue_once("udc-propose")
    return left


def propose_all(job: RunningJob) -> dict[str, int]:
    done = 0
    while made := _propose_batch():
        done += made
        job.report(done, done + _without_proposal().count())
    return {"records": done}


def _without_proposal() -> QuerySet[Resource]:
    return undecided().filter(proposal__isnull=True)


def _propose_batch() -> int:
    resources = list(_without_proposal().order_by("id")[:BATCH])
    if not resources:
        return 0
    texts = texts_of(resources, Policy.load(ANY_LIBRARIAN))
    classifier, rejected = current_classifier(), rejected_for(texts)
    proposals = {
        resource.id: Proposal(resource=resource, notation="", score=0, model=classifier.version)
        for resource in resources
    }
    for key, text in texts.items():
        options = SuggestOptions(1, explained=False, resource_id=key, ruled_out=rejected[key])
        for first in suggest(classifier, text, options):
            proposals[key].notation, proposals[key].score = first.notation, first.score
    Proposal.objects.bulk_create(proposals.values(), ignore_conflicts=True)
    return len(resources)
