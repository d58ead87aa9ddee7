"""The outbox consumer that takes a batch of documents through the steps that are due."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils.module_loading import import_string

from ingest.archive.models import Document, Resource
from ingest.archive.record_changes import LISTINGS, RDF
from ingest.bulk import insert_rows
from ingest.jobs.outbox import announce
from ingest.pipeline.enrichment import sweeps
from ingest.pipeline.enrichment.failures import Failures
from ingest.pipeline.enrichment.payloads import read_payloads
from ingest.pipeline.enrichment.registry import CONSUMER, enrichment_steps
from ingest.pipeline.enrichment.steps import LoadedDocument, Output, PayloadReader, Step
from ingest.pipeline.enrichment.storing import announce_changes, store_outputs
from ingest.pipeline.models import Enrichment, StepRequest


def enrich_documents(document_ids: Sequence[str]) -> None:
    # Stamps and requests are read first, so that whatever the steps then load is at least as new.
    stamps = sweeps.current_stamps()
    requests = list(StepRequest.objects.filter(document_id__in=document_ids).values_list("id", "document_id", "step"))
    documents = list(Document.objects.filter(id__in=document_ids).defer("draft"))
    done = _stamps_of(documents)
    requested = {(document_id, step) for _id, document_id, step in requests}
    due = {
        document.id: [
            step
            for step, stamp in stamps.items()
            if done.get(document.id, {}).get(step) != stamp or (document.id, step) in requested
        ]
        for document in documents
    }
    failures = Failures()
    outputs = _derive(documents, due, failures)
    with transaction.atomic():
        present = _lock_present(documents)
        changes = store_outputs([pair for pair in outputs if pair[1].document_id in present], failures)
        _stamp([document for document in documents if document.id in present and due[document.id]], stamps)
        failures.store({key: due[key] for key in present})
        StepRequest.objects.filter(id__in=[request[0] for request in requests]).delete()
        announce_changes(changes)
        # Records are published only after the pass. An external item's record can change while its text does not.
        told = {document.id for document in documents if document.id in done and not document.outside_collection_id}
        announce(set(document_ids) - (told & present) - changes.keys(), to=(LISTINGS, RDF))
    if sweeps.current_stamps() != stamps:  # The new sweep could not see these documents yet.
        announce(present, to=[CONSUMER])
    sweeps.advance_sweeps()


def _text_id(document: Document) -> str:
    """Identify a document's text. Only an external item's can change without a change of analyser."""
    checksum = f":{zlib.crc32(document.content):x}" if document.outside_collection_id else ""
    return f"{document.analyser}:{len(document.content)}{checksum}"


def _stamps_of(documents: Sequence[Document]) -> dict[str, dict[str, str]]:
    """Return the stamps of the documents that have been through the pass with their present text."""
    texts = {document.id: _text_id(document) for document in documents}
    rows = Enrichment.objects.filter(document_id__in=texts).values_list("document_id", "text", "stamps")
    return {key: stamps for key, text, stamps in rows if text == texts[key]}


def _derive(
    documents: Sequence[Document], due: Mapping[str, list[str]], failures: Failures
) -> list[tuple[str, Output]]:
    """Run the due steps, a document at a time, and return each output with its step's name."""
    steps: dict[str, dict[str, Step]] = defaultdict(dict)
    readers: dict[str, dict[str, PayloadReader]] = defaultdict(dict)
    for name, declared in enrichment_steps().items():
        if step := _start(
            name, declared.path, [document for document in documents if name in due[document.id]], failures
        ):
            for document in step.documents:
                with failures.caught(name, [document.id]):
                    if reader := step.reader(document):
                        readers[document.id][name] = reader
                    steps[document.id][name] = step
    outputs: list[tuple[str, Output]] = []
    for document, readings in read_payloads(documents, readers):
        loaded = LoadedDocument(document)
        for name, step in steps[document.id].items():
            outputs += ((name, output) for output in _run(name, step, loaded, readings.get(name), failures))
    return outputs


def _start(name: str, path: str, documents: list[Document], failures: Failures) -> Step | None:
    with failures.caught(name, [document.id for document in documents]):
        if documents:
            step_class: type[Step] = import_string(path)
            applying = list(filter(step_class.applies_to, documents))
            return step_class(applying) if applying else None
    return None


def _run(name: str, step: Step, loaded: LoadedDocument, read: Any, failures: Failures) -> Iterable[Output]:
    with failures.caught(name, [loaded.document.id]):
        if isinstance(read, Exception):
            raise read
        return list(step.derive(loaded, read))
    return step.on_failure(loaded.document, failures.errors[loaded.document.id, name])


def _lock_present(documents: Sequence[Document]) -> set[str]:
    """Return the ids of the documents that still exist. Their resources are locked first, as a removal locks them."""
    resources = Resource.objects.filter(id__in={document.resource_id for document in documents})
    list(resources.order_by("id").select_for_update(no_key=True).values_list("id"))
    return set(Document.objects.filter(id__in=[document.id for document in documents]).values_list("id", flat=True))


def _stamp(documents: Sequence[Document], stamps: dict[str, str]) -> None:
    Enrichment.objects.filter(document_id__in=[document.id for document in documents]).delete()
    rows = [(document.id, _text_id(document), stamps) for document in documents]
    insert_rows(Enrichment, ("document_id", "text", "stamps"), rows)
