"""Jobs and outbox rows."""

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Job(models.Model):
    """One piece of background work. This row is the truth; the broker only wakes workers."""

    class State(models.TextChoices):
        WAITING = "waiting", _("waiting")
        RUNNING = "running", _("running")
        DONE = "done", _("done")
        FAILED = "failed", _("failed")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=60)
    arguments = models.JSONField(default=dict)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.SET_NULL, related_name="+")
    language = models.CharField(max_length=12, default="en")
    """The requester's language, for progress notes and errors."""
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    note = models.TextField(default="")
    result = models.JSONField(null=True)
    error = models.TextField(default="")
    attempts = models.IntegerField(default=0)
    lease = models.UUIDField(null=True)
    due_at = models.DateTimeField(default=timezone.now)
    """When a waiting job may start, or a running job's lease ends."""
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "due_at"]),
            models.Index(fields=["state", "kind", "due_at"], name="jobs_job_next_of_kind"),
            models.Index(fields=["kind", "created_at"]),
        ]

    @property
    def percent(self) -> int:
        if self.state == self.State.DONE:
            return 100
        return min(100, 100 * self.done // self.total) if self.total else 0

    @property
    def finished(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)


class OutboxRow(models.Model):
    """A change to a document that one consumer has yet to process."""

    consumer = models.CharField(max_length=30, db_column="follower")
    document_id = models.CharField(max_length=32)
    part = models.SmallIntegerField()
    """A hash of the document's id. One worker at a time holds a consumer's part."""
    urgency = models.SmallIntegerField()
    """0 when somebody is waiting, 1 for bulk work, more after the consumer has failed on it."""
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "jobs_change"
        indexes = [
            models.Index(fields=["consumer", "urgency", "id"]),
            models.Index(fields=["consumer", "urgency", "part", "id"], name="jobs_change_by_part"),
        ]
