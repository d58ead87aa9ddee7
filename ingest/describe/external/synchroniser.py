"""Synchronisation of a collection's items with their origin."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import quote

from django.db import transaction

from ingest.archive.documents import delete_orphans, mark_changed, touch_resources
from ingest.archive.models import Document, Resource
from ingest.bulk import batched
from ingest.describe.external.models import ExternalItem, Origin
from ingest.exceptions import Refusal, Unavailable
from ingest.metadata.statements import Element, from_json, values_of
from ingest.metadata.strings import tidy
from ingest.pipeline.analysis import DocumentAnalysis
from ingest.summaries.page_shares import count_pages
from ingest.text.analysis import analyser_name
from ingest.warc.timestamps import parse_record_date
from ingest.warc.urls import KEY_LENGTH, resource_id, site_of, url_key

BATCH = 50
MAX_ERRORS = 1000
ANALYSED = ("url", "kind", "language", "title", "analyser", "draft", "content")


@dataclass(frozen=True, slots=True)
class SourceItem:
    """One item as its origin describes it. Without `analyse`, the item is deleted."""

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
    """Return an item's document id. The origin's address is left out, so a moved origin doubles nothing."""
    return hashlib.sha256(f"outside\n{origin.collection.name}\n{identifier}".encode(errors="replace")).hexdigest()[:32]


def sync_items(
    origin: Origin, source_items: Iterable[SourceItem], result: SyncResult, report: Callable[[], None]
) -> None:
    """Store new and changed items and drop deleted ones, in batches, counting them in `result`."""
    for batch in batched(source_items, BATCH):
        by_id = {document_id(origin, item.identifier): item for item in batch}
        known = dict(ExternalItem.objects.filter(pk__in=by_id).values_list("pk", "fingerprint"))
        documents, rows = [], []
        for key, item in by_id.items():
            if item.analyse and known.get(key) == item.fingerprint:
                result.unchanged += 1
            elif item.analyse:
                try:
                    analysis = item.analyse(_address(origin, item), origin.collection.language)
                    documents.append(_document(key, origin, analysis))
                    rows.append(ExternalItem(document_id=key, origin=origin, fingerprint=item.fingerprint))
                except Unavailable:
                    raise
                except Refusal as refusal:
                    result.fail(item.identifier, str(refusal))
        _store(documents, rows)
        ExternalItem.objects.filter(pk__in=by_id).exclude(origin=origin).update(origin=origin)
        result.added += sum(document.id not in known for document in documents)
        result.changed += sum(document.id in known for document in documents)
        drop_items([key for key in known if not by_id[key].analyse], result)
        report()


def drop_items(document_ids: list[str], result: SyncResult) -> None:
    delete_orphans(document_ids)
    result.deleted += len(document_ids)


def _address(origin: Origin, item: SourceItem) -> str:
    return item.url or f"urn:hramba:{quote(origin.collection.name)}:{quote(item.identifier[:1000], errors='replace')}"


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
    usable = (date for date in dates if re.fullmatch(r"[12][0-9]{3}(-[0-9]{2}){0,2}", date))
    return next(map(parse_record_date, usable), None)


@transaction.atomic
def _store(documents: list[Document], items: list[ExternalItem]) -> None:
    resources = [Resource(id=document.resource_id, url=document.url, key=document.key) for document in documents]
    Resource.objects.bulk_create(resources, ignore_conflicts=True)
    ids = [document.id for document in documents]
    former = set(Document.objects.filter(id__in=ids).values_list("resource_id", flat=True))
    changing = [*ANALYSED, "resource", "key", "site", "outside_date"]
    Document.objects.bulk_create(documents, update_conflicts=True, unique_fields=["id"], update_fields=changing)
    ExternalItem.objects.bulk_create(
        items, update_conflicts=True, unique_fields=["document"], update_fields=["fingerprint"]
    )
    mark_changed(ids, analysed=True)
    if left := former - {resource.id for resource in resources}:  # An item whose address changed has left its page.
        touch_resources(Resource.objects.filter(id__in=left))
        count_pages(left)
