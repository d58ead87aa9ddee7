"""The records under review that have no class yet, ordered by how sure their first suggestion is."""

from django.db.models import QuerySet

from classify.current import current_classifier
from classify.drafts import rejected_for
from classify.models import Proposal
from classify.resources import texts_of
from classify.suggesting import Asked, suggest
from ingest.archive.access import ANY_LIBRARIAN, Policy
from ingest.archive.models import Resource
from ingest.jobs.running import RunningJob, enqueue_once
from ingest.metadata.holdings import held_resources
from ingest.metadata.models import Review

BATCH = 200


def undecided() -> QuerySet[Resource]:
    under_review = [Review.State.QUEUED, Review.State.SKIPPED, Review.State.APPROVED]
    return Resource.objects.filter(review__state__in=under_review, review__classes__isnull=True)


def waiting(policy: Policy) -> QuerySet[Proposal]:
    """Those for records that this librarian may see."""
    return Proposal.objects.filter(resource__in=undecided() & held_resources(policy)).select_related("resource")


def refresh() -> int:
    """Propose for one batch at once and leave the rest to a job. Tells how many are left."""
    _propose_batch()
    if left := _lacking().count():
        enqueue_once("udc-propose")
    return left


def propose_all(job: RunningJob) -> dict[str, int]:
    done = 0
    while made := _propose_batch():
        done += made
        job.report(done, done + _lacking().count())
    return {"records": done}


def _lacking() -> QuerySet[Resource]:
    return undecided().filter(proposal__isnull=True)


def _propose_batch() -> int:
    resources = list(_lacking().order_by("id")[:BATCH])
    if not resources:
        return 0
    texts = texts_of(resources, Policy.load(ANY_LIBRARIAN))
    classifier, rejected = current_classifier(), rejected_for(texts)
    proposals = {one.id: Proposal(resource=one, notation="", score=0, model=classifier.version) for one in resources}
    for key, text in texts.items():
        for first in suggest(classifier, text, Asked(1, explained=False, resource_id=key, ruled_out=rejected[key])):
            proposals[key].notation, proposals[key].score = first.notation, first.score
    Proposal.objects.bulk_create(proposals.values(), ignore_conflicts=True)
    return len(resources)
