"""How far each enrichment step is, at a cost that does not grow with the archive."""

from dataclasses import dataclass

from django.db.models import OuterRef, Subquery

from ingest.archive.models import Document
from ingest.pipeline.enrichment.registry import EnrichmentStep, enrichment_steps
from ingest.pipeline.enrichment.sweeps import current_stamps
from ingest.pipeline.models import Enrichment, StepFailure

MAX_COUNTED = 10_000
SAMPLED_FOR_A_DIGIT = 50


@dataclass(frozen=True, slots=True)
class StepProgress:
    step: EnrichmentStep
    percent: int
    """The share of the documents that have been through the step as it now is, judged by a sample."""
    failures: int
    """Counted up to `MAX_COUNTED`."""
    last_error: str

    def as_json(self) -> dict[str, object]:
        facts = {"percent": self.percent, "failures": self.failures, "error": self.last_error or None}
        return {"step": self.step.name, "version": self.step.version, **facts}


def step_progress() -> list[StepProgress]:
    sample, stamps = _sampled_stamps(), current_stamps()
    progress = []
    for name, step in enrichment_steps().items():
        failures = list(StepFailure.objects.filter(step=name).values_list("id", flat=True)[:MAX_COUNTED])
        last = StepFailure.objects.filter(id=max(failures)).first() if failures else None
        retried = StepFailure.objects.filter(step=name, document_id__in=sample, retry_at__isnull=False)
        postponed = set(retried.values_list("document_id", flat=True) if failures else ())
        done = sum(own.get(name) == stamps[name] and key not in postponed for key, own in sample.items())
        percent = 100 * done // len(sample) if sample else 100
        progress.append(StepProgress(step, percent, len(failures), last.error if last else ""))
    return progress


def _sampled_stamps() -> dict[str, dict[str, str]]:
    """Return the stamps of an even sample of documents. Ids are hashes, but a sweep goes in their order."""
    stamps = Enrichment.objects.filter(document=OuterRef("id")).values("stamps")
    rows = Document.objects.order_by("id").values_list("id", Subquery(stamps))
    starts = (rows.filter(id__gte=digit)[:SAMPLED_FOR_A_DIGIT] for digit in "0123456789abcdef")
    return {key: own or {} for start in starts for key, own in start}
