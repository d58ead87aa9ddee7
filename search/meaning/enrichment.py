"""The enrichment step that gives each page its vector."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from ingest.archive.models import Document
from ingest.bulk import batched_ids, insert_rows
from ingest.exceptions import Refusal
from ingest.jobs.runner import RunningJob
from ingest.pipeline.enrichment.steps import Change, LoadedDocument, Output, Step
from ingest.pipeline.enrichment.sweeps import SLICE, redo
from ingest.pipeline.models import StepFailure, StepState
from ingest.text.content import Content
from search.meaning.apps import STEP
from search.meaning.model_folder import model_key, prepare
from search.meaning.models import PageVector
from search.meaning.page_vectors import Digest, PageMeaning, digest_of, meanings_of


@dataclass(frozen=True, slots=True)
class NewVector(Output):
    source: str
    meaning: PageMeaning | None
    """None when the page has no text any more."""

    @classmethod
    def store(cls, outputs: Sequence[Self]) -> Mapping[str, Change]:
        PageVector.objects.filter(document_id__in=[output.document_id for output in outputs]).delete()
        rows = [
            (output.document_id, model_key(), output.source, output.meaning.vector, output.meaning.packed_passages)
            for output in outputs
            if output.meaning
        ]
        insert_rows(PageVector, ("document_id", "model", "source", "vector", "passages"), rows)
        return {output.document_id: Change.INDEX_ENTRY for output in outputs}


class VectorsStep(Step):
    """Embeds the whole batch at once, since the model is quicker on many texts, and a site repeats its own."""

    def __init__(self, documents: Sequence[Document]) -> None:
        super().__init__(documents)
        ids = [document.id for document in documents]
        stored = dict(PageVector.objects.filter(document_id__in=ids).values_list("document_id", "source"))
        digests: dict[str, Digest] = {}
        for document in documents:
            with suppress(Refusal):  # `derive` reports a damaged text, for that page alone.
                digest = digest_of(Content.unpack(document.content))
                if stored.get(document.id, "") != digest.source:
                    digests[document.id] = digest
        meanings = meanings_of(list(digests.values()), bulk=True)
        self._new = {
            key: NewVector(key, digest.source, meaning)
            for (key, digest), meaning in zip(digests.items(), meanings, strict=True)
        }

    def derive(self, loaded: LoadedDocument, read: None) -> Iterator[NewVector]:
        if loaded.document.id in self._new:
            yield self._new[loaded.document.id]
        else:
            _ = loaded.content


def follow_setting(job: RunningJob) -> None:
    """Prepare the model, and queue the pages that went without a vector while it was out of order."""
    if not model_key():
        # Pages that come in meanwhile get no vector, so turning it on again must start a sweep.
        StepState.objects.filter(name=STEP).delete()
        return
    try:
        prepare()
    except Refusal as refusal:  # As an outage it would be tried again and again, and never show as failed.
        raise Refusal(str(refusal)) from refusal
    failures = StepFailure.objects.filter(step=STEP)
    for ids in batched_ids(Document.objects.filter(id__in=failures.values("document_id")), SLICE):
        redo(STEP, ids)
