"""The enrichment step that applies a page's template and makes its graph, which holds the template's values too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from ingest.archive.models import Document
from ingest.bulk import insert_rows
from ingest.characters import storable
from ingest.describe.extraction.extractor import ExtractionOutput, extract
from ingest.describe.extraction.mappings import mappings_in_force
from ingest.describe.extraction.models import MappingEdit, StoredExtraction
from ingest.describe.extraction.results import Extraction, Violation
from ingest.describe.extraction.saved_templates import templates_in_force
from ingest.describe.extraction.url_patterns import TemplateFinder
from ingest.describe.records.supplements import FirstDraft, Supplement
from ingest.metadata.statements import Source
from ingest.pipeline.enrichment.steps import Change, LoadedDocument, Output, PayloadReader, Step


@dataclass(frozen=True, slots=True)
class Extracted(Output):
    """A page's `StoredExtraction`. One without a template or triples gets no row."""

    template: str
    extraction: Extraction | None
    triples: bytes

    @classmethod
    def store(cls, outputs: Sequence[Self]) -> dict[str, Change]:
        former = StoredExtraction.objects.filter(document_id__in=[output.document_id for output in outputs])
        had_rows = list(former.values_list("document_id", flat=True))
        former.delete()
        rows = [output.row() for output in outputs if output.template or output.triples]
        insert_rows(StoredExtraction, ("document_id", "template", "extraction", "breaches", "triples"), rows)
        return dict.fromkeys([*had_rows, *(row[0] for row in rows)], Change.GRAPH)

    def row(self) -> tuple[str, str, object, int, bytes]:
        stored, breaches = (self.extraction.stored(), len(self.extraction.breaches)) if self.extraction else (None, 0)
        return self.document_id, self.template, stored, breaches, self.triples


class TemplatesStep(Step):
    def __init__(self, documents: Sequence[Document]) -> None:
        super().__init__(documents)
        finder = TemplateFinder(templates_in_force().values())
        self._templates = {document.id: finder.template_for(document.url) for document in documents}
        # Ingest drafts with the default mappings, and after any edit an older draft may have been made with others.
        self._mappings = mappings_in_force() if MappingEdit.objects.exists() else None

    @staticmethod
    def applies_to(document: Document) -> bool:
        return document.kind == Document.Kind.HTML and not document.outside_collection_id

    def reader(self, document: Document) -> PayloadReader:
        template = self._templates[document.id]
        content = bytes(document.content) if template or self._mappings is not None else b""
        return partial(extract, content=content, template=template, mappings=self._mappings)

    def derive(self, loaded: LoadedDocument, read: ExtractionOutput) -> Iterator[Output]:
        return self._outputs(loaded.document, read)

    def on_failure(self, document: Document, error: Exception) -> Iterator[Output]:
        failure = Extraction(breaches=[Violation("failed", text=storable(str(error)))])
        return self._outputs(document, ExtractionOutput(failure if self._templates[document.id] else None))

    def _outputs(self, document: Document, read: ExtractionOutput) -> Iterator[Output]:
        template = self._templates[document.id]
        yield Extracted(document.id, template.name if template else "", read.extraction, read.triples)
        yield Supplement(document.id, Source.TEMPLATE, read.extraction.statements() if read.extraction else [])
        if read.draft is not None:
            yield FirstDraft(document.id, read.draft)
