"""The database field for lookup keys."""

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper


class KeyField(models.TextField):  # type: ignore[type-arg]
    """ASCII text that sorts byte by byte, whatever the database's own collation is."""

    def db_parameters(self, connection: BaseDatabaseWrapper) -> dict[str, str | None]:
        return super().db_parameters(connection) | {"collation": "C" if connection.vendor == "postgresql" else None}


def begins_with(prefix: str) -> models.Q:
    """Match the rows whose `key` has this prefix. Unlike LIKE, a range uses the index on every database."""
    return models.Q(key__gte=prefix, key__lt=f"{prefix}\x7f")
