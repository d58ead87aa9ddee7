"""The marking of parked and placeholder pages, which search then ranks last."""

from collections.abc import Iterable
from contextlib import suppress

from django.db import transaction

from ingest.archive.documents import mark_changed
from ingest.archive.fields import begins_with
from ingest.archive.models import Document
from ingest.bulk import batched
from ingest.collect.survey.models import DomainVisit, Harvest
from ingest.collect.survey.near_duplicates import groups_of
from ingest.collect.survey.placeholder_text import placeholder_wording
from ingest.collect.survey.verdicts import CAUSES, DomainState
from ingest.exceptions import Refusal
from ingest.jobs.outbox import drain_index
from ingest.text.content import Content
from ingest.warc.urls import url_key

MIN_LOOKALIKES = 5
PARKED = [cause for cause, (state, _reason) in CAUSES.items() if state is DomainState.PARKED]


def mark_placeholders(document_ids: list[str]) -> None:
    """Mark home pages that read as placeholders. As an outbox consumer, it sees other crawlers' files too."""
    homes = Document.objects.filter(id__in=document_ids, key__endswith=")/", placeholder=False, outside_collection=None)
    _mark(document.id for document in homes.only("content") if wording_of(document))


def wording_of(document: Document) -> str:
    """Return the words that show a document to be a placeholder, or an empty string."""
    with suppress(Refusal):
        content = Content.unpack(document.content)
        return placeholder_wording(content.title.text, f"{content.main.text} {content.rest.text}")
    return ""


def mark_parked(harvest: Harvest) -> None:
    """Find the near-duplicates among all domains harvested into the collection, and mark the parked pages."""
    sketched = DomainVisit.objects.filter(harvest__collection=harvest.collection).exclude(sketch=b"").order_by("id")
    latest = {domain: (pk, bytes(sketch)) for domain, pk, sketch in sketched.values_list("domain", "id", "sketch")}
    for group in groups_of({domain: sketch for domain, (_pk, sketch) in latest.items()}):
        for ids in batched(latest[domain][0] for domain in group if len(group) >= MIN_LOOKALIKES):
            DomainVisit.objects.filter(id__in=ids).update(cause="lookalike", detail=str(len(group)))
    parked = DomainVisit.objects.filter(harvest__collection=harvest.collection, cause__in=PARKED).exclude(home="")
    _mark(document_id for visit in parked.select_related("harvest").defer("sketch") for document_id in _pages_of(visit))
    drain_index()


def _pages_of(visit: DomainVisit) -> Iterable[str]:
    host_key = url_key(visit.home).partition(")")[0]
    captures = visit.harvest.collection.captures.filter(
        begins_with(f"{host_key})"), time__range=(visit.harvest.started_at, visit.at), document__placeholder=False
    )
    return captures.values_list("document_id", flat=True)


def _mark(document_ids: Iterable[str]) -> None:
    for ids in batched(list(document_ids)):
        with transaction.atomic():
            Document.objects.filter(id__in=ids).update(placeholder=True)
            mark_changed(ids)
