"""What the enrichment pass has done, and has yet to do."""

from django.db import models

from ingest.archive.models import Document


class Enrichment(models.Model):
    """The steps that a document has been through. A document without this row waits for its first pass."""

    document = models.OneToOneField(Document, primary_key=True, on_delete=models.CASCADE, related_name="+")
    text = models.CharField(max_length=50)
    """Identifies the text that the steps read. When that changes, all are due again."""
    stamps = models.JSONField()
    """By step, its version and generation at the time."""


class StepState(models.Model):
    """The version of a step that the archive has, or that a sweep is bringing it to."""

    name = models.CharField(primary_key=True, max_length=30)
    version = models.PositiveIntegerField()
    generation = models.PositiveIntegerField(default=0)
    """Rises when something else that all its results depend on has changed, such as a model."""
    cursor = models.CharField(max_length=32, null=True)  # noqa: DJ001 - the empty text is the start
    """The last document id that the sweep has queued. None when there is no sweep."""


class StepRequest(models.Model):
    """A request to redo one step for one document. Like an outbox row, it is deleted only by a pass that saw it."""

    step = models.CharField(max_length=30)
    document_id = models.CharField(max_length=32)

    class Meta:
        indexes = [models.Index(fields=["document_id"], name="step_request_document")]


class StepFailure(models.Model):
    """The failure of a step's last run on a document."""

    step = models.CharField(max_length=30)
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="+", db_index=False)
    error = models.TextField()
    retry_at = models.DateTimeField(null=True)
    """Set when an outage was the cause."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "step"], name="one_failure_per_step")]
        indexes = [models.Index(fields=["step", "retry_at"], name="step_failure_retry")]
