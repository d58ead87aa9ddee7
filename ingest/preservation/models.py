"""The results of fixity checks."""

from django.db import models
from django.utils import timezone

from ingest.archive.models import ArchiveFile, Capture


class Verification(models.Model):
    """One check of one file. It outlives the file, so it has the file's name and checksum itself."""

    file = models.ForeignKey(ArchiveFile, null=True, on_delete=models.SET_NULL, related_name="verifications")
    name = models.TextField()
    sha256 = models.CharField(max_length=64)
    found_sha256 = models.CharField(max_length=64)
    """Empty when the file could not be read."""
    at = models.DateTimeField(default=timezone.now, db_index=True)
    latest = models.BooleanField(default=True)
    sound = models.BooleanField()
    records = models.BigIntegerField()
    damage = models.JSONField(default=list)
    """Each has `member`, `offset`, `message` and `capture`, an id or None."""
    doubts = models.JSONField(default=list)
    """The same, for records that have not matched their crawler's digest since they were deposited."""


class Damage(models.Model):
    """A capture that its file's latest check found damaged. Replay refuses it."""

    capture = models.OneToOneField(Capture, primary_key=True, on_delete=models.CASCADE, related_name="+")
    file = models.ForeignKey(ArchiveFile, on_delete=models.CASCADE, related_name="+")
