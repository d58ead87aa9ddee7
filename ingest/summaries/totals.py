"""Totals of the whole archive, whoever may see it."""

from ingest.archive.models import Document


def document_count() -> int:
    return Document.objects.count()
