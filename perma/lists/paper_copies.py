"""A list's paper, given back with its permanent links."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.jobs.process_pool import supervised
from perma.lists.rows import ListRow, RowState
from perma.models import ListPaper, SourceList
from perma.papers.linked_copy import MEDIA_TYPES, with_links


def paper_name(source_list: SourceList) -> str:
    """Return the name of the list's paper, or an empty string if none is kept."""
    return ListPaper.objects.filter(source_list=source_list).values_list("name", flat=True).first() or ""


def links_by_address(rows: Sequence[ListRow]) -> dict[str, str]:
    """Map each address, as it was read from the paper, to its permanent link."""
    return {row.entry.found_as: row.cited_link for row in rows if row.entry.found_as and row.cited_link}


def paper_with_links(paper: ListPaper, rows: Sequence[ListRow]) -> tuple[str, bytes, str]:
    """Return the name, content and media type of a copy in which each address that is done has its link."""
    if any(row.state == RowState.PENDING for row in rows):
        raise Refusal(_("Some snapshots are still being made. Download the paper when they are finished."))
    name = PurePosixPath(paper.name)
    extension = name.suffix[1:].lower()
    body = supervised(with_links, bytes(paper.body), links_by_address(rows))
    return f"{name.stem}-{_('with-links')}.{extension}", body, MEDIA_TYPES[extension]
