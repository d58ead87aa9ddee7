"""The log of who changed what the archive holds or shows."""

from ingest.archive.models import LogEntry


def log(action: str, *, by: str = "", **details: object) -> LogEntry:
    return LogEntry.objects.create(action=action, by=by, details=details)
