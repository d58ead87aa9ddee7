"""The files that `hramba snapshot --from` reads and writes."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from django.utils.translation import gettext as _

from ingest.archive.storage import atomic_write
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import supervised
from perma.lists.paper_copies import links_by_address
from perma.lists.rows import ListRow
from perma.papers.linked_copy import with_links
from perma.papers.paper import MAX_PAPER, Paper


def content_of(name: str) -> bytes:
    """Read a file, up to one byte past the limit."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as stream:
            return stream.read(MAX_PAPER + 1)
    except OSError as error:
        raise Refusal(_("%(file)s cannot be read: %(cause)s") % {"file": name, "cause": error.strerror}) from None


def check_target(target: Path, paper: Paper) -> None:
    """Refuse a place where the copy with links cannot be written. Call it before any snapshot is taken."""
    if not paper.extension:
        raise Refusal(_("Only a DOCX or an ODT can be given back with its links."))
    if target.suffix.lower() != f".{paper.extension}":
        raise Refusal(_("The name of the copy must end in .%(extension)s.") % {"extension": paper.extension})
    if target.exists():
        raise Refusal(_("%(file)s exists already, and is not overwritten.") % {"file": target})
    if not os.access(target.absolute().parent, os.W_OK):
        raise Refusal(_("%(file)s cannot be written: its folder is missing or closed.") % {"file": target})


def write_with_links(target: Path, body: bytes, rows: Sequence[ListRow]) -> None:
    linked = supervised(with_links, body, links_by_address(rows))
    with atomic_write(target.absolute()) as stream:
        stream.write(linked)
