"""Keeps a collection's items in step with what an origin offers."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import quote

from django.db import transaction

from ingest.archive.documents import drop_if_uncaptured, mark_changed
from ingest.archive.models import Document, Resource
from ingest.bulk import batched
from ingest.describe.external.models import ExternalItem, Origin
from ingest.exceptions import Refusal, Unavailable
from ingest.metadata.statements import Element, from_json, values_of
from ingest.metadata.strings import tidy
from ingest.pipeline.analysis import DocumentAnalysis
from ingest.text.analysis import analyser_name
from ingest.warc.timestamps import parse_record_date
from ingest.warc.urls import KEY_LENGTH, resource_id, site_of, url_key

BATCH = 50
MAX_ERRORS = 1000
ANALYSED = ("url", "kind", "language", "title", "analyser", "draft", "content")


@dataclass(frozen=True, slots=True)
class SourceItem:
    """What an origin says of one item. Without `analyse` it says that the item is deleted."""

    identifier: str
    url: str = ""
    fingerprint: str = ""
    analyse: Callable[[str, str], DocumentAnalysis] | None = None
    """Takes the item's address and the language for a short text."""


@dataclass(slots=True)
class SyncResult:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    deleted: int = 0
    failed: int = 0
    errors: list[dict[str, str]] = field(default_factory=list)

    @property
    def seen(self) -> int:
        return self.added + self.changed + self.unchanged + self.deleted + self.failed

    def fail(self, item: str, message: str) -> None:
        self.failed += 1
        if len(self.errors) < MAX_ERRORS:
            self.errors.append({"item": tidy(item[:300]), "message": message})


def fingerprint_of(*facts: object) -> str:
    return hashlib.sha256(ascii((analyser_name(), facts)).encode()).hexdigest()


def document_id(origin: Origin, identifier: str) -> str:
    """It does not depend on the origin's address, so a repository or folder that has moved doubles nothing."""
    return hashlib.sha256(f"outside\n{origin.collection.name}\n{identifier}".encode(errors="replace")).hexdigest()[:32]


def take(origin: Origin, offers: Iterable[SourceItem], outcome: SyncResult, report: Callable[[], None]) -> None:
    for part in batched(offers, BATCH):
        by_id = {document_id(origin, offer.identifier): offer for offer in part}
        known = dict(ExternalItem.objects.filter(pk__in=by_id).values_list("pk", "fingerprint"))
        documents = []
        for key, offer in by_id.items():
            if offer.analyse and known.get(key) == offer.fingerprint:
                outcome.unchanged += 1
            elif offer.analyse:
                try:
                    analysis = offer.analyse(_address(origin, offer), origin.collection.language)
                    documents.append(_document(key, origin, analysis))
                except Unavailable:
                    raise
                except Refusal as refusal:
                    outcome.fail(offer.identifier, str(refusal))
        _store(
            documents,
            [ExternalItem(document=one, origin=origin, fingerprint=by_id[one.id].fingerprint) for one in documents],
        )
        ExternalItem.objects.filter(pk__in=by_id).exclude(origin=origin).update(origin=origin)
        outcome.added += sum(one.id not in known for one in documents)
        outcome.changed += sum(one.id in known for one in documents)
        drop([key for key in known if not by_id[key].analyse], outcome)
        report()


def drop(document_ids: list[str], outcome: SyncResult) -> None:
    drop_if_uncaptured(document_ids)
    outcome.deleted += len(document_ids)


def _address(origin: Origin, offer: SourceItem) -> str:
    return offer.url or f"urn:hramba:{quote(origin.collection.name)}:{quote(offer.identifier[:1000], errors='replace')}"


def _document(key: str, origin: Origin, analysis: DocumentAnalysis) -> Document:
    return Document(
        id=key,
        resource_id=resource_id(analysis.url),
        key=url_key(analysis.url)[:KEY_LENGTH],
        site=site_of(analysis.url),
        outside_collection=origin.collection,
        outside_date=_date(analysis),
        **{name: getattr(analysis, name) for name in ANALYSED},
    )


def _date(analysis: DocumentAnalysis) -> datetime | None:
    dates = values_of(from_json(analysis.draft), Element.DATE)
    return next((parse_record_date(one) for one in dates if re.fullmatch(r"[12][0-9]{3}(-[0-9]{2}){0,2}", one)), None)


@transaction.atomic
def _store(documents: list[Document], items: list[ExternalItem]) -> None:
    resources = [Resource(id=one.resource_id, url=one.url, key=one.key) for one in documents]
    Resource.objects.bulk_create(resources, ignore_conflicts=True)
    changing = [*ANALYSED, "resource", "key", "site", "outside_date"]
    Document.objects.bulk_create(documents, update_conflicts=True, unique_fields=["id"], update_fields=changing)
    ExternalItem.objects.bulk_create(
        items, update_conflicts=True, unique_fields=["document"], update_fields=["fingerprint"]
    )
    mark_changed([one.id for one in documents], analysed=True)
