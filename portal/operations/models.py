from django.db import models
from django.utils import timezone


class WatchedFolder(models.Model):
    """A folder into which a crawler writes, and whose archive files are ingested as they are finished."""

    path = models.TextField()
    collection = models.CharField(max_length=100)
    in_place = models.BooleanField(default=False)
    unpublished = models.BooleanField(default=False)
    error = models.TextField(default="")
    looked_at = models.DateTimeField(null=True)
    added_at = models.DateTimeField(default=timezone.now)


class SeenFile(models.Model):
    """A version of a file that polling has already handled."""

    folder = models.ForeignKey(WatchedFolder, on_delete=models.CASCADE, related_name="seen")
    mark = models.CharField(max_length=64)
    """A hash of the file's path, size and modification time."""
