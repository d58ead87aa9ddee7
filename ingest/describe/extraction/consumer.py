"""The outbox consumer that applies each new page's template and stores the page's graph."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress

from django.db import transaction
from django.db.models import OuterRef, Subquery

from ingest.archive.documents import DecodedPayload, decoded_capture, decoded_document
from ingest.archive.models import Capture, Document
from ingest.characters import storable
from ingest.describe.extraction.extractor import ExtractionOutput, ExtractionTask, extract
from ingest.describe.extraction.mappings import mappings_in_force
from ingest.describe.extraction.models import MappingEdit, StoredExtraction
from ingest.describe.extraction.results import Extraction, Violation
from ingest.describe.extraction.saved_templates import templates_in_force
from ingest.describe.extraction.templates import Template
from ingest.describe.extraction.url_patterns import template_for
from ingest.describe.records.record_values import replace_draft, set_drafted
from ingest.exceptions import Refusal
from ingest.jobs import process_pool
from ingest.jobs.outbox import announce
from ingest.metadata.statements import Source
from ingest.warc.streams import DamagedData

logger = logging.getLogger(__name__)

PAGES_AHEAD = 4

Result = tuple[Document, str, ExtractionOutput]
"""A document, the name of its template, and what was extracted."""


def extract_documents(document_ids: Sequence[str]) -> None:
    documents = Document.objects.filter(id__in=document_ids, kind=Document.Kind.HTML, outside_collection=None)
    _store(list(_extract_in_pool(list(documents))))


def _extract_in_pool(documents: Sequence[Document]) -> Iterator[Result]:
    templates = templates_in_force().values()
    # Ingest drafts with the default mappings, and after any edit an older draft may have been made with others.
    mappings = mappings_in_force() if MappingEdit.objects.exists() else None
    waiting: deque[tuple[Document, Template | None, Future[ExtractionOutput]]] = deque()
    firsts = _first_captures(documents)
    for document in documents:
        template = template_for(document.url, templates)
        try:
            payload = _payload(document, firsts.get(document.id))
            task = ExtractionTask(payload, bytes(document.content), template, mappings)
            future = process_pool.submit(1, process_pool.PAGE_TIMEOUT, extract, task)
        except Refusal as refusal:
            future = Future()
            future.set_exception(refusal)
        waiting.append((document, template, future))
        if len(waiting) > PAGES_AHEAD:
            yield _result(*waiting.popleft())
    yield from (_result(*entry) for entry in waiting)


def _first_captures(documents: Sequence[Document]) -> dict[str | None, Capture]:
    """Return each document's earliest capture, by document id."""
    first = Capture.objects.filter(document=OuterRef("id")).order_by("time").values("id")[:1]
    ids = Document.objects.filter(id__in=[document.id for document in documents]).values(first=Subquery(first))
    captures = Capture.objects.filter(id__in=ids).select_related("volume__file")
    return {capture.document_id: capture for capture in captures}


def _payload(document: Document, first: Capture | None) -> DecodedPayload:
    with suppress(DamagedData):
        if first and (payload := decoded_capture(first)):
            return payload
    return decoded_document(document)


def _result(document: Document, template: Template | None, future: Future[ExtractionOutput]) -> Result:
    try:
        output = process_pool.result_of(future)
    except Exception as error:  # One odd page must not stop the redrafting of its whole site.
        unexpected = not isinstance(error, Refusal)
        logger.warning("Nothing was extracted from %s: %s", document.url, error, exc_info=unexpected)
        failure = Extraction(breaches=[Violation("failed", text=storable(str(error)))])
        output = ExtractionOutput(failure if template else None)
    return document, template.name if template else "", output


@transaction.atomic
def _store(results: list[Result]) -> None:
    ids = [document.id for document, _template, _output in results]
    present = set(Document.objects.filter(id__in=ids).values_list("id", flat=True))
    rows, drafted = [], {}
    for document, template, output in results:
        if document.id not in present:
            continue
        rows.append(row := StoredExtraction(document=document, template=template, triples=output.triples))
        if output.extraction:
            row.extraction, row.breaches = output.extraction.stored(), len(output.extraction.breaches)
        drafted[document.id] = output.extraction.statements() if output.extraction else []
        if output.draft is not None:
            replace_draft(document, output.draft)
    fields = ["template", "extraction", "breaches", "triples"]
    StoredExtraction.objects.bulk_create(rows, update_conflicts=True, unique_fields=["document"], update_fields=fields)
    set_drafted({Source.TEMPLATE: drafted})
    announce(present, to=["rdf"])
