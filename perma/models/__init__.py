"""The tables of permanent links and source lists."""

from perma.models.links import GONE_STATUSES, Folder, FrozenCapture, Link, Organisation, OwnCitation, QualityWarning
from perma.models.lists import ListEntry, ListPaper, Publication, SourceCheck, SourceList

__all__ = [
    "GONE_STATUSES",
    "Folder",
    "FrozenCapture",
    "Link",
    "ListEntry",
    "ListPaper",
    "Organisation",
    "OwnCitation",
    "Publication",
    "QualityWarning",
    "SourceCheck",
    "SourceList",
]
