"""Schemes, labelled examples, trainings, proposals and librarians' decisions."""

from django.db import models
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from ingest.archive.models import Resource


class Edition(models.Model):
    """A scheme that the library loaded. The newest is in use."""

    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64)
    entries = models.BinaryField()
    """Packed by `scheme_entries.pack`."""
    loaded_at = models.DateTimeField(default=timezone.now)


class Example(models.Model):
    """A labelled record to learn from: imported from the catalogue, or decided here."""

    key = models.CharField(primary_key=True, max_length=32)
    """The resource's id, or a hash of the imported record's title and text."""
    resource = models.OneToOneField(Resource, null=True, on_delete=models.CASCADE, related_name="+")
    text = models.BinaryField()
    """A packed `ClassifierText`."""
    notations = models.JSONField()
    digest = models.CharField(max_length=20)
    """A hash of the key, text and notations. A model lists the digests that it was trained on."""
    changed_at = models.DateTimeField(default=timezone.now, db_index=True)


class Training(models.Model):
    """One run of training. Its id is the model's version, and the newest that was adopted is in use."""

    file = models.CharField(max_length=60)
    """In `kept/udc/`; empty when the model was not adopted."""
    examples = models.IntegerField()
    held_aside = models.IntegerField()
    score = models.FloatField()
    former_score = models.FloatField()
    """The score of the model then in use, on the same records."""
    made_at = models.DateTimeField(default=timezone.now)


class Proposal(models.Model):
    """The first suggestion for a record under review, kept so that the queue can be ordered by it."""

    resource = models.OneToOneField(Resource, primary_key=True, on_delete=models.CASCADE, related_name="proposal")
    notation = models.TextField()
    """Empty when there is nothing to suggest."""
    score = models.FloatField(db_index=True)
    model = models.IntegerField(null=True)


class Decision(models.Model):
    """One action of a librarian on a resource's classes. A row is never changed, and only its undoing deletes it."""

    class Verdict(models.TextChoices):
        ACCEPTED = "accepted", pgettext_lazy("verdict", "accepted")
        REJECTED = "rejected", pgettext_lazy("verdict", "rejected")
        CORRECTED = "corrected", pgettext_lazy("verdict", "typed instead")
        ADDED = "added", pgettext_lazy("verdict", "added")
        WITHDRAWN = "withdrawn", pgettext_lazy("verdict", "withdrawn")

    resource = models.ForeignKey(Resource, on_delete=models.CASCADE, related_name="decisions")
    verdict = models.CharField(max_length=9, choices=Verdict)
    notation = models.TextField()
    edition = models.CharField(max_length=100)
    suggested = models.TextField(default="")
    """The suggestion that was judged, if any."""
    score = models.FloatField(null=True)
    model = models.IntegerField(null=True)
    """The version in use; None before any training."""
    in_bulk = models.BooleanField(default=False)
    by = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    """The decisions of one bulk acceptance have the same time."""
