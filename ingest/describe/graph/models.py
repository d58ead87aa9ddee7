"""What lies between the workers, which make graphs, and the store's process, which loads them."""

from django.db import models


class GraphUpdate(models.Model):
    """A resource's graph that the store has yet to load. A newer one replaces the row."""

    resource_id = models.CharField(max_length=20, db_index=True)
    name = models.TextField()
    """The graph's IRI. Empty if the resource is to have no graph."""
    quads = models.BinaryField()
    """N-Quads, packed."""
    size = models.IntegerField()
    """Of the N-Quads, in bytes."""
    urgent = models.BooleanField()
    """No query is answered until it is loaded."""

    class Meta:
        indexes = [models.Index(fields=["id"], name="graph_update_urgent", condition=models.Q(urgent=True))]


class LastLoad(models.Model):
    """A single row with the random id of the store's last load. A store that has another belongs to another time."""

    load_id = models.CharField(max_length=32)
