"""What enrichment steps write into a document's draft."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ingest.archive.models import Document
from ingest.bulk import insert_rows, update_rows
from ingest.describe.records.models import DraftSupplement
from ingest.metadata.statements import Source, Statement, title_of, to_json
from ingest.pipeline.enrichment.steps import Change, Output


@dataclass(frozen=True, slots=True)
class Supplement(Output):
    """All that one later source says about a document."""

    source: Source
    statements: Sequence[Statement]

    @classmethod
    def store(cls, outputs: Sequence[Self]) -> dict[str, Change]:
        new = {(output.document_id, output.source.value): to_json(output.statements) for output in outputs}
        rows = DraftSupplement.objects.filter(
            document_id__in={key for key, _source in new}, source__in={source for _key, source in new}
        )
        old = {(row.document_id, row.source): row for row in rows}
        changed = {key: stored for key, stored in new.items() if stored != (old[key].statements if key in old else [])}
        DraftSupplement.objects.filter(id__in=[old[key].id for key in changed if key in old]).delete()
        names = ("document_id", "source", "statements")
        insert_rows(DraftSupplement, names, [(*key, stored) for key, stored in changed.items() if stored])
        indexed = {key: Change.INDEX_ENTRY for key, source in changed if source != Source.LINKS}
        return {key: Change.RECORD for key, _source in changed} | indexed


@dataclass(frozen=True, slots=True)
class FirstDraft(Output):
    """A document's first draft, made again after a change of the mappings."""

    statements: Sequence[Statement]

    @classmethod
    def store(cls, outputs: Sequence[Self]) -> dict[str, Change]:
        new = {output.document_id: output.statements for output in outputs}
        documents = Document.objects.filter(id__in=new).only("draft", "title")
        changed = [document for document in documents if document.draft != to_json(new[document.id])]
        for document in changed:
            document.draft, document.title = to_json(new[document.id]), title_of(new[document.id]) or document.title
        update_rows(changed, ("draft", "title"))
        return {document.id: Change.INDEX_ENTRY for document in changed}
