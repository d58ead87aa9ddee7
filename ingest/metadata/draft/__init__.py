"""The first draft of a record, made from the page alone."""

from ingest.metadata.draft.record import draft_record

__all__ = ["draft_record"]
