"""Ordering a paper that its author has checked, once however often the order is sent."""

import datetime
import hashlib
from dataclasses import dataclass

from django.utils.translation import gettext as _
from msgspec.structs import replace

from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from perma.lists.ordering import PaperFile, order_list
from perma.models import ListPaper, SourceList
from perma.papers.drafts import Draft, file_of, find_draft, remove_file, save_draft
from perma.papers.paper import CitedAddress
from perma.snapshots.snapshot_jobs import SnapshotOrder


@dataclass(frozen=True, slots=True)
class ReviewedPaper:
    sources: list[CitedAddress]
    base: SnapshotOrder
    name: str
    date: datetime.date | None

    @property
    def digest(self) -> str:
        folder = self.base.folder and self.base.folder.id
        asked = ([source.url for source in self.sources], folder, self.base.private, self.name, self.date)
        return hashlib.sha256(ascii(asked).encode()).hexdigest()


def list_of(draft: Draft) -> SourceList | None:
    """Return the list that was ordered from a draft, unless it has been deleted."""
    return SourceList.objects.filter(id=draft.list_id or 0, author__username=draft.author).first()


def order_draft(draft: Draft, reviewed: ReviewedPaper, *, known_list_id: int | None) -> SourceList:
    """Order a draft's list. The same order again gets the same list; a changed one must know of that list."""
    with lock(f"draft-{draft.key}"):
        draft = find_draft(draft.author, draft.key) or draft
        if earlier := list_of(draft):
            if draft.order_digest == reviewed.digest:
                return earlier
            if known_list_id != earlier.id:
                raise Refusal(_("These changes were not ordered. Send them again to make a second list."))
        stored = ListPaper.objects.filter(source_list=earlier).first() if earlier else None
        body = bytes(stored.body) if stored else file_of(draft)
        paper = PaperFile(draft.paper.file_name(draft.file_name), body) if body else None
        ordered = order_list(reviewed.sources, reviewed.base, reviewed.name, reviewed.date, paper)
        save_draft(replace(draft, list_id=ordered.id, order_digest=reviewed.digest))
        remove_file(draft)  # The list has it now, and its author may delete it there.
        return ordered
