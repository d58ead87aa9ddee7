"""Saved templates, edited mappings, and what was extracted from each document."""

from django.db import models
from django.utils import timezone

from ingest.archive.models import Document


class SavedTemplate(models.Model):
    """A template as its author wrote it. Change it through `saved_templates`."""

    name = models.CharField(max_length=80, unique=True)
    source = models.TextField()
    revision = models.PositiveIntegerField(default=1)
    saved_by = models.CharField(max_length=150, default="")
    saved_at = models.DateTimeField(default=timezone.now)


class MappingEdit(models.Model):
    """One saved version of the mappings. The newest row is in force; without a row, the defaults are."""

    mappings = models.JSONField(null=True)
    """A list of `vocabulary`, `path` and `element`. None goes back to the defaults."""
    saved_by = models.CharField(max_length=150, default="")
    saved_at = models.DateTimeField(default=timezone.now)


class StoredExtraction(models.Model):
    """What was extracted from a document's markup and by its template. It can be rebuilt from the archive."""

    document = models.OneToOneField(Document, primary_key=True, on_delete=models.CASCADE, related_name="findings")
    template = models.CharField(max_length=80, default="", db_index=True)
    extraction = models.JSONField(null=True)
    """A stored `results.Extraction`."""
    breaches = models.PositiveIntegerField(default=0)
    triples = models.BinaryField()
    """The page's graph, as N-Triples compressed with zlib; empty if it has none."""

    class Meta:
        db_table = "extraction_findings"
