"""A list's entries as its author sees them: each with its link and its state."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import urlencode

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ingest.access import Policy
from ingest.archive.models import Capture
from perma.links.lookup import open_to
from perma.links.nearest_captures import nearest_captures
from perma.links.problems import problem_of
from perma.links.reconcile import reconciled
from perma.lists.archive_addresses import names_archive
from perma.lists.ordering import page_address
from perma.lists.pinpoints import split_address
from perma.models import Link, ListEntry, SourceList


class RowState(models.TextChoices):
    PENDING = "pending", gettext_lazy("being made")
    DONE = "done", gettext_lazy("done")
    DEAD = "dead", gettext_lazy("dead address")
    FAILED = "failed", gettext_lazy("failed")
    WITHDRAWN = "withdrawn", gettext_lazy("withdrawn")


@dataclass(frozen=True, slots=True)
class ListRow:
    entry: ListEntry
    link: Link | None
    """None if the address got none, or if the author can no longer open it."""

    @property
    def state(self) -> RowState:
        return state_of(self.link) if self.link else RowState.FAILED

    @property
    def can_be_retried(self) -> bool:
        return self.state in (RowState.DEAD, RowState.FAILED)

    @property
    def has_failed(self) -> bool:
        """Whether retrying the whole list includes it. A link that was deleted or closed is not made anew unasked."""
        return self.can_be_retried and (self.link is not None or self.entry.link_id is None)

    @property
    def url(self) -> str:
        """The original address: the reading that the link is of."""
        if self.link and names_archive(self.entry.url):
            return self.link.url
        readings = self.entry.alternatives if self.link and self.link.state == Link.State.DONE else []
        taken = page_address(self.link.url) if self.link and readings else ""
        return next(
            (text for text in (self.entry.url, *readings) if taken and page_address(text) == taken), self.entry.url
        )

    @property
    def page(self) -> str:
        """The original address without its pinpoint."""
        return split_address(self.url).page

    @property
    def cited_link(self) -> str:
        """The permanent link that opens at the pinpoint, or an empty string unless the row is done."""
        if self.link is None or self.state != RowState.DONE:
            return ""
        return f"{self.link.address}?{urlencode({'at': self.pinpoint})}" if self.pinpoint else self.link.address

    @property
    def pinpoint(self) -> str:
        if self.url in self.entry.alternatives:
            return split_address(self.url).pinpoint
        return self.entry.pinpoint or (split_address(self.link.url).pinpoint if self.link else "")

    @property
    def error(self) -> str:
        """Why the row is not done."""
        if self.link is None:
            return self.entry.error or _("Its link has been deleted, or is no longer open to you.")
        return problem_of(self.link)

    @property
    def message(self) -> str:
        """The error, or else all that the author should know of a good link."""
        if self.error or self.link is None:
            return self.error
        notes = self.link.warning_messages
        if self.entry.replaces_dead:
            notes.append(_("The address no longer answers, so this is the archive's own capture of it."))
        elif self.url in self.entry.alternatives:
            notes.append(_("The first reading, %(url)s, is dead, so this one was taken.") % {"url": self.entry.url})
        return " ".join(notes)


def state_of(link: Link) -> RowState:
    """Return a link's state as a source. A copy of an error page is no source."""
    has_error = link.outcome == Link.State.DONE and (link.http_status or 0) >= 400
    return RowState.FAILED if has_error or link.state == Link.State.DELETED else RowState(link.outcome)


def rows_of(source_list: SourceList, policy: Policy) -> list[ListRow]:
    return rows_by_list([source_list], policy)[source_list.id]


def rows_by_list(lists: Sequence[SourceList], policy: Policy) -> dict[int, list[ListRow]]:
    """Return each list's rows in order, by the list's id."""
    entries = ListEntry.objects.filter(source_list__in=[source_list.id for source_list in lists])
    found = open_to(policy).filter(code__in=entries.values("link")).select_related("job", "author")
    links = {link.code: reconciled(link) for link in found}
    rows, by_id = defaultdict(list), {source_list.id: source_list for source_list in lists}
    for entry in entries:
        entry.source_list = by_id[entry.source_list_id]
        rows[entry.source_list_id].append(ListRow(entry, links.get(entry.link_id or "")))
    return rows


def offers_for(source_list: SourceList, rows: Sequence[ListRow]) -> dict[int, Capture]:
    """Map the id of each dead or failed entry to the archive's capture nearest to the paper's date."""
    return offers_near(source_list.paper_date or source_list.created_at.date(), rows)


def offers_near(day: date, rows: Sequence[ListRow]) -> dict[int, Capture]:
    readings = {row.entry.id: [row.link.url, *row.link.alternatives] for row in rows if row.link and row.can_be_retried}
    nearest = nearest_captures({url for urls in readings.values() for url in urls}, day)
    offers = {pk: next(filter(None, map(nearest.get, urls)), None) for pk, urls in readings.items()}
    return {pk: capture for pk, capture in offers.items() if capture}
