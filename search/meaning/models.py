"""The pages' vectors. They are slow to make, so they are kept in the database, and with it in backups."""

from django.db import models

from ingest.archive.models import Document


class PageVector(models.Model):
    document = models.OneToOneField(Document, primary_key=True, on_delete=models.CASCADE, related_name="+")
    model = models.CharField(max_length=12)
    """The key of the model that made it."""
    source = models.CharField(max_length=16)
    """A hash of the model and of what it was given. While that stays the same, nothing is embedded again."""
    vector = models.BinaryField()
    """A signed byte for each dimension."""
    passages = models.BinaryField()
    """Each key passage's place in the text, and its vector at four bits for each dimension."""
