from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper


class KeyField(models.TextField):  # type: ignore[type-arg]
    """ASCII text that sorts byte by byte, whatever the database's own collation is."""

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return 'text COLLATE "C"' if connection.vendor == "postgresql" else "text"


def begins_with(prefix: str) -> models.Q:
    """Rows whose `key` begins so. Unlike LIKE, a range uses the index on every database."""
    return models.Q(key__gte=prefix, key__lt=f"{prefix}\x7f")
