"""The stored fields under their former import path, until the access filter reads `IndexReader.entries`."""

from search.engines.stored_fields import OUTSIDE_OWNER, PUBLIC_OWNER, StoredFields

__all__ = ["OUTSIDE_OWNER", "PUBLIC_OWNER", "StoredFields", "stored_fields_of"]


def stored_fields_of(reader: object, references: list[StoredFields]) -> list[StoredFields]:
    return references
