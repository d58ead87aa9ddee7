"""The origins of outside collections, and the items taken from them."""

from django.db import models

from ingest.archive.models import Collection, Document


class Origin(models.Model):
    """Where items of an outside collection come from."""

    class Kind(models.TextChoices):
        OAI = "oai"
        FOLDER = "folder"
        LINES = "lines"

    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="origins")
    kind = models.CharField(max_length=6, choices=Kind)
    address = models.TextField()
    """A repository's base URL, or an absolute path."""
    set = models.TextField(default="")
    base_url = models.TextField(default="")
    """Where a folder's files are on the web."""
    since = models.DateField(null=True)
    """The day, by the repository's clock, on which the last whole harvest began."""
    began = models.DateField(null=True)
    """The same day for an interrupted harvest, which resumes from `token`."""
    token = models.TextField(default="")
    harvested_at = models.DateTimeField(null=True)


class ExternalItem(models.Model):
    document = models.OneToOneField(Document, primary_key=True, on_delete=models.CASCADE, related_name="+")
    origin = models.ForeignKey(Origin, on_delete=models.CASCADE, related_name="items")
    fingerprint = models.CharField(max_length=64)
    """A hash of the origin's description, so that an unchanged item is not analysed again."""

    class Meta:
        db_table = "outside_item"
