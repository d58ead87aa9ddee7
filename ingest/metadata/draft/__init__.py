"""A page's first draft: what can be told from the page alone, without the database."""

from ingest.metadata.draft.record import draft_record

__all__ = ["draft_record"]
