"""The database fields for lookup keys and for packed JSON."""

from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

from ingest.archive.packing import pack, unpack


class KeyField(models.TextField):  # type: ignore[type-arg]
    """ASCII text that sorts byte by byte, whatever the database's own collation is."""

    def db_parameters(self, connection: BaseDatabaseWrapper) -> dict[str, str | None]:
        return super().db_parameters(connection) | {"collation": "C" if connection.vendor == "postgresql" else None}


class PackedJSONField(models.Field):  # type: ignore[type-arg]
    """A JSON value that is stored compressed. The database cannot look inside it."""

    empty_strings_allowed = False

    def get_internal_type(self) -> str:
        return "BinaryField"

    def get_prep_value(self, value: Any) -> bytes | None:
        return None if value is None else pack(value)

    def from_db_value(self, value: bytes | memoryview | None, *_context: Any) -> Any:
        return None if value is None else unpack(value)

    def value_to_string(self, row: models.Model) -> Any:
        """Give Django's serialisers the value itself, as `JSONField` does."""
        return self.value_from_object(row)


def begins_with(prefix: str) -> models.Q:
    """Match the rows whose `key` has this prefix. Unlike LIKE, a range uses the index on every database."""
    return models.Q(key__gte=prefix, key__lt=f"{prefix}\x7f")
