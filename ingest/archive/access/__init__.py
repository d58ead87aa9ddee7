"""The one access decision, which every surface asks."""

from ingest.archive.access.closures import Access, Closure, Decision, Where
from ingest.archive.access.policy import Policy
from ingest.archive.access.viewers import ANY_LIBRARIAN, PUBLIC, Role, Viewer, role_of, viewer_for

__all__ = [
    "ANY_LIBRARIAN",
    "PUBLIC",
    "Access",
    "Closure",
    "Decision",
    "Policy",
    "Role",
    "Viewer",
    "Where",
    "role_of",
    "viewer_for",
]
