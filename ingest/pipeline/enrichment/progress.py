"""How far each enrichment step is."""

from dataclasses import dataclass

from ingest.pipeline.enrichment.registry import EnrichmentStep, enrichment_steps
from ingest.pipeline.enrichment.sweeps import swept_share
from ingest.pipeline.models import StepFailure, StepState

MAX_COUNTED = 10_000


@dataclass(frozen=True, slots=True)
class StepProgress:
    step: EnrichmentStep
    percent: int
    """How much of the archive the step's sweep has passed; 100 when there is none."""
    failures: int
    """Counted up to `MAX_COUNTED`."""
    last_error: str

    def as_json(self) -> dict[str, object]:
        facts = {"percent": self.percent, "failures": self.failures, "error": self.last_error or None}
        return {"step": self.step.name, "version": self.step.version, **facts}


def step_progress() -> list[StepProgress]:
    """Return each step's progress. Documents that wait for the pass are in the outbox's own count."""
    cursors = {(state.name, state.version): state.cursor for state in StepState.objects.all()}
    progress = []
    for name, step in enrichment_steps().items():
        failures = list(StepFailure.objects.filter(step=name).values_list("id", flat=True)[:MAX_COUNTED])
        last = StepFailure.objects.filter(id=max(failures)).first() if failures else None
        percent = int(100 * swept_share(cursors.get((name, step.version), "")))
        progress.append(StepProgress(step, percent, len(failures), last.error if last else ""))
    return progress
