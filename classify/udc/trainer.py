"""Training of a new model, which is adopted only if it scores no worse than the one in use."""

import uuid
from collections.abc import Sized

from django.utils.translation import gettext as _

from classify.models import Training
from classify.udc.current_classifier import current_classifier, models_folder
from classify.udc.drafts import start_redrafting
from classify.udc.methods.fit import compare, fit_model
from ingest.archive.storage import atomic_write
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from ingest.jobs.runner import RunningJob

MIN_RECORDS = 10
FILES_KEPT = 3
"""Older files are kept so that a backup taken during training still finds the file that its database names."""


def require_enough(records: Sized) -> None:
    """Refuse too few records. Call this before queuing the job too, so that a refusal leaves no failed job."""
    if len(records) < MIN_RECORDS:
        message = _(
            "Training needs at least %(fewest)d classed records, and has %(count)d. "
            "Import some with “hramba udc import”, or decide on more in the review."
        )
        raise Refusal(message % {"fewest": MIN_RECORDS, "count": len(records)})


def train(job: RunningJob) -> dict[str, object]:
    with lock("udc-train"):
        former = current_classifier()
        require_enough(former.records)
        model = fit_model(former.scheme, former.records, lambda share: job.report(round(100 * share), 100))
        score, former_score = compare(model, former)
        name = f"model-{uuid.uuid4().hex}.npz" if score >= former_score else ""
        if name:
            with atomic_write(models_folder() / name) as file:
                model.save(file)
        training = Training.objects.create(
            file=name,
            examples=len(former.records),
            held_aside=len(model.guesses),
            score=score,
            former_score=former_score,
        )
        if name:
            start_redrafting()
        _delete_old_files()
    return {
        "version": training.id,
        "adopted": bool(name),
        "records": training.examples,
        "held_aside": training.held_aside,
        "score": round(score, 4),
        "former_score": round(former_score, 4),
    }


def _delete_old_files() -> None:
    kept = set(Training.objects.exclude(file="").order_by("-id").values_list("file", flat=True)[:FILES_KEPT])
    for path in models_folder().glob("model-*.npz"):
        if path.name not in kept:
            path.unlink()
