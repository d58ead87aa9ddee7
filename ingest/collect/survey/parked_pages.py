"""The marking of parked and placeholder pages, which search then ranks last."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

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
from ingest.pipeline.enrichment.steps import Change, LoadedDocument, Output, Step
from ingest.text.content import Content
from ingest.warc.urls import url_key

MIN_LOOKALIKES = 5
PARKED = [cause for cause, (state, _reason) in CAUSES.items() if state is DomainState.PARKED]


@dataclass(frozen=True, slots=True)
class PlaceholderMark(Output):
    @classmethod
    def store(cls, outputs: Sequence[Self]) -> dict[str, Change]:
        ids = [output.document_id for output in outputs]
        Document.objects.filter(id__in=ids).update(placeholder=True)
        return dict.fromkeys(ids, Change.INDEX_ENTRY)


class PlaceholdersStep(Step):
    """Marks home pages that read as placeholders. As an enrichment step, it sees other crawlers' files too."""

    @staticmethod
    def applies_to(document: Document) -> bool:
        return document.key.endswith(")/") and not document.placeholder and not document.outside_collection_id

    def derive(self, loaded: LoadedDocument, read: None) -> Iterator[PlaceholderMark]:
        if _wording(loaded.content):
            loaded.document.placeholder = True  # For the steps that follow.
            yield PlaceholderMark(loaded.document.id)


def wording_of(document: Document) -> str:
    """Return the words that show a document to be a placeholder, or an empty string."""
    with suppress(Refusal):
        return _wording(Content.unpack(document.content))
    return ""


def _wording(content: Content) -> str:
    return placeholder_wording(content.title.text, f"{content.main.text} {content.rest.text}")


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
