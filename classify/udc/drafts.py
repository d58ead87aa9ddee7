"""Suggested classes, stored as statements in each document's draft, where search and readers find them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from classify.learning.texts import text_of_page
from classify.models import Decision, Proposal
from ingest.archive.models import Document
from ingest.describe.records.supplements import Supplement
from ingest.jobs.runner import RunningJob, enqueue_once
from ingest.metadata.statements import UDC, Element, Source, Statement
from ingest.pipeline.enrichment.steps import Change, LoadedDocument, Output, Step
from ingest.pipeline.enrichment.sweeps import redo_all
from ingest.summaries.totals import document_count

STEP = "classes"
MIN_WORDS = 5
MIN_SCORE = 0.3
"""Readers are shown no class that is less likely."""
MAX_DRAFTED = 2


@dataclass(frozen=True, slots=True)
class OutdatedProposal(Output):
    resource_id: str

    @classmethod
    def store(cls, outputs: Sequence[Self]) -> dict[str, Change]:
        Proposal.objects.filter(resource_id__in={output.resource_id for output in outputs}).delete()
        return {}


class ClassesStep(Step):
    """Drafts each document's likeliest classes."""

    def __init__(self, documents: Sequence[Document]) -> None:
        from classify.udc.current_classifier import current_classifier  # NumPy is slow to import.

        super().__init__(documents)
        self._classifier = current_classifier()
        self._rejected = rejected_for({document.resource_id for document in documents})

    def derive(self, loaded: LoadedDocument, read: None) -> Iterator[Output]:
        from classify.udc.suggestions import SuggestOptions, suggest

        document, text, edition = loaded.document, text_of_page(loaded.content), self._classifier.scheme.edition
        ruled_out = self._rejected[document.resource_id]
        options = SuggestOptions(MAX_DRAFTED, explained=False, resource_id=document.resource_id, ruled_out=ruled_out)
        found = [] if document.placeholder or len(text.words) < MIN_WORDS else suggest(self._classifier, text, options)
        statements = [
            Statement(Element.SUBJECT, suggestion.notation, Source.CLASSIFIER, UDC, edition=edition)
            for suggestion in found
            if suggestion.score >= MIN_SCORE
        ]
        yield Supplement(document.id, Source.CLASSIFIER, statements)
        yield OutdatedProposal(document.id, document.resource_id)


def rejected_for(resource_ids: Iterable[str]) -> dict[str, set[str]]:
    """Return the notations that librarians rejected, by resource id."""
    rejected = defaultdict(set)
    rows = Decision.objects.filter(resource_id__in=list(resource_ids), verdict=Decision.Verdict.REJECTED)
    for resource_id, suggested in rows.values_list("resource_id", "suggested"):
        rejected[resource_id].add(suggested)
    return rejected


def start_redrafting() -> None:
    """Discard all proposals and queue a redraft. Call this when the scheme or the model has changed."""
    Proposal.objects.all().delete()
    if Document.objects.exists():
        enqueue_once("udc-redraft")


def redraft_all(job: RunningJob) -> dict[str, int]:
    redo_all(STEP)
    return {"documents": document_count()}
