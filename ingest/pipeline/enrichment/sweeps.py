"""Redoing one step: for chosen documents, or in a sweep over all.

A sweep queues a slice of documents whenever the pass's backlog is short. So it never fills the outbox, new pages wait
behind one slice at most, and all workers share it.
"""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from ingest.bulk import insert_rows
from ingest.jobs.outbox import BULK, announce, drain, pending
from ingest.jobs.runner import RunningJob
from ingest.pipeline.enrichment.registry import CONSUMER, enrichment_steps
from ingest.pipeline.models import Enrichment, StepFailure, StepRequest, StepState
from ingest.progress import Report

SLICE = 5000
SHORT_BACKLOG = 2500
ID_SPACE = 16**4


@transaction.atomic
def redo(step: str, document_ids: Iterable[str], *, interactive: bool = False) -> None:
    """Have one step redone for these documents. Call it in the transaction that outdates its results."""
    ids = set(document_ids)
    insert_rows(StepRequest, ("step", "document_id"), [(step, key) for key in ids])
    announce(ids, interactive=interactive, to=[CONSUMER])


def redo_all(step: str) -> None:
    """Start a sweep, because something that all the step's results depend on has changed."""
    with transaction.atomic():
        StepState.objects.get_or_create(name=step, defaults={"version": enrichment_steps()[step].version})
        StepState.objects.filter(name=step).update(generation=F("generation") + 1, cursor="")
    advance_sweeps()


def redo_failed() -> None:
    """Have each step redone where it has failed."""
    failures, last = StepFailure.objects.order_by("id").values_list("id", "step", "document_id"), 0
    while rows := list(failures.filter(id__gt=last)[:SLICE]):
        for step in {row[1] for row in rows}:
            redo(step, [row[2] for row in rows if row[1] == step])
        last = rows[-1][0]


def current_stamps() -> dict[str, str]:
    """Return, by step, the stamp of a document that is up to date."""
    generations = dict(StepState.objects.values_list("name", "generation"))
    return {name: f"{step.version}.{generations.get(name, 0)}" for name, step in enrichment_steps().items()}


def advance_sweeps() -> None:
    """Queue the next slice of each sweep, if the backlog is short. The pass calls this after each batch."""
    for step in list(_sweeps().values_list("name", flat=True)):
        if _is_backlog_short():
            _queue_slice(step)


@transaction.atomic
def _queue_slice(step: str) -> None:
    if state := _sweeps().filter(name=step).select_for_update().first():
        stamp, following = current_stamps()[step], Enrichment.objects.filter(document_id__gt=state.cursor or "")
        rows = list(following.order_by("document_id").values_list("document_id", "stamps")[:SLICE])
        state.cursor = rows[-1][0] if len(rows) == SLICE else None
        state.save(update_fields=["cursor"])
        # The slice's last document goes in any case, so that a pass follows and queues the next.
        announce((key for key, stamps in rows if stamps.get(step) != stamp or key == state.cursor), to=[CONSUMER])


def _sweeps() -> QuerySet[StepState]:
    return StepState.objects.filter(name__in=enrichment_steps(), cursor__isnull=False)


def _is_backlog_short() -> bool:
    return not pending(CONSUMER).filter(urgency__lte=BULK).values_list("id")[SHORT_BACKLOG : SHORT_BACKLOG + 1]


def finish_sweep(step: str, report: Report) -> None:
    """Work on the pass, beside any workers, until the step's sweep has ended."""
    while state := _sweeps().filter(name=step).first():
        report(int((state.cursor or "0")[:4], 16), ID_SPACE)  # Ids are hashes, so the cursor tells the share.
        advance_sweeps()
        drain(CONSUMER)
    drain(CONSUMER)


def keep_steps_current(job: RunningJob) -> None:
    """Start a sweep for each new or raised step, and retry what failed in an outage."""
    versions = dict(StepState.objects.values_list("name", "version"))
    for name, step in enrichment_steps().items():
        if versions.get(name) != step.version:
            StepState.objects.update_or_create(name=name, defaults={"version": step.version, "cursor": ""})
        due = StepFailure.objects.filter(step=name, retry_at__lte=timezone.now()).order_by("retry_at")
        if due.exists() and _is_backlog_short():
            redo(name, due.values_list("document_id", flat=True)[:SLICE])
    advance_sweeps()
