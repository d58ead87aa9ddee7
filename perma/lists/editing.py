"""Changes to a list and its entries. None of them reaches readers until the list is published again."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.models import Capture
from ingest.collect.fetch.address_guard import require_fetching
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import supervised
from ingest.metadata.typed_dates import parse_typed_day
from perma.links import text_input
from perma.links.capture_links import cite_capture, link_to
from perma.links.folders import typed_name
from perma.links.own_citations import keep_link
from perma.lists.archive_addresses import BARE_CODE, link_named, names_archive, split_source
from perma.lists.ordering import (
    append_entries,
    base_order,
    entry_for,
    hold,
    order_entries,
    page_address,
    require_room,
    separate_routes,
)
from perma.lists.pinpoints import PinpointedAddress, typed_pinpoint
from perma.lists.rows import ListRow, RowState, offers_for, rows_of
from perma.models import Link, ListEntry, SourceList
from perma.papers.paper import CitedAddress
from perma.papers.reader import read_list
from perma.replay.quotes import MAX_QUOTE_LENGTH
from perma.snapshots.snapshot_jobs import MAX_URL_LENGTH, require_quota, snapshot_url

MAX_LIST_DESCRIPTION = 2000


def make_list(author: User, name: str, description: str = "", paper_date: date | None = None) -> SourceList:
    description = text_input.paragraphs(description, MAX_LIST_DESCRIPTION)
    return SourceList.objects.create(
        author=author, name=typed_name(name), description=description, paper_date=paper_date
    )


def change_list(source_list: SourceList, **changes: object) -> None:
    """Set any of `name`, `description`, `paper_date`, `folder` and `private`."""
    if "name" in changes:
        changes["name"] = typed_name(str(changes["name"]))
    if "description" in changes:
        changes["description"] = text_input.paragraphs(str(changes["description"]), MAX_LIST_DESCRIPTION)
    SourceList.objects.filter(id=source_list.id).update(**changes)
    source_list.refresh_from_db()


def typed_paper_date(text: str) -> date | None:
    """Read a day. A year or a month stands for its middle."""
    typed = parse_typed_day(text) if text.strip() else ""
    return date.fromisoformat(typed + {4: "-07-01", 7: "-15"}.get(len(typed), "")) if typed else None


def new_entry(address: str, pinpoint: str = "", quote: str = "") -> ListEntry:
    """Return an unsaved entry for a live address, a permanent link or its code, or an address in this archive."""
    entry = entry_for(CitedAddress(address))
    entry.pinpoint = typed_pinpoint(pinpoint) or entry.pinpoint
    entry.quote = text_input.line(quote, MAX_QUOTE_LENGTH) or entry.quote
    return entry


def entries_in(text: str) -> list[ListEntry]:
    """Return an unsaved entry for each address in pasted text, and for each line that is a link's code."""
    lines = (split_source(line).page if BARE_CODE.fullmatch(line.strip()) else line for line in text.splitlines())
    addresses = supervised(read_list, "\n".join(lines)).addresses
    require_room(len(addresses))
    return [entry_for(replace(address, found_as="")) for address in addresses]


def require_orderable(entries: Sequence[ListEntry]) -> None:
    if not all(names_archive(entry.url) for entry in entries):
        require_fetching()


def add_entries(source_list: SourceList, entries: Sequence[ListEntry], policy: Policy) -> list[ListEntry]:
    """Add the entries that the list lacks, and return them. A page that it has is not captured again."""
    if not entries:
        raise Refusal(_("No web address was found."))
    rows = [row for row in rows_of(source_list, policy) if row.link]
    living = {page_address(row.url): row.link for row in rows if row.state in (RowState.DONE, RowState.PENDING)}
    known = {(name, row.pinpoint, row.entry.quote) for row in rows for name in _names_of(row)}
    added = []
    for entry in entries:
        if (cited := (page_address(entry.url), entry.pinpoint, entry.quote)) not in known:
            known.add(cited)
            added.append(entry)
            link = living.get(cited[0])
            if link and (entry.pinpoint or not split_source(link.url).pinpoint):
                entry.link, entry.error = link, ""
    unlinked = [entry for entry in added if entry.link is None]
    require_orderable(unlinked)
    append_entries(source_list, added)
    base = base_order(source_list)
    for link in {entry.link for entry in added if entry.link}:
        separate_routes([entry for entry in added if entry.link == link], link, base)
    order_entries(unlinked, base)
    return added


def edit_entry(
    row: ListRow,
    policy: Policy,
    *,
    url: str | None = None,
    pinpoint: str | None = None,
    quote: str | None = None,
    place: int | None = None,
) -> ListRow:
    """Change what is not None, and return the row anew. Another address gets another link."""
    address = PinpointedAddress(row.page) if url is None else split_source(text_input.line(url, MAX_URL_LENGTH))
    quote = (address.quote or None) if quote is None else text_input.line(quote, MAX_QUOTE_LENGTH)
    pinpoint = (address.pinpoint or None) if pinpoint is None else typed_pinpoint(pinpoint)
    stored = ListEntry.objects.filter(id=row.entry.id)
    if url is not None and page_address(address.page) not in _names_of(row):
        _mend(row, address.page)
    elif pinpoint is not None:
        # The reading that answered becomes the address, since its own fragment would otherwise stand.
        stored.update(url=row.page, alternatives=[])
    stored.update(**{name: text for name, text in {"pinpoint": pinpoint, "quote": quote}.items() if text is not None})
    if place is not None:
        move_entry(row.entry, place)
    return next((new for new in rows_of(row.entry.source_list, policy) if new.entry.id == row.entry.id), row)


@transaction.atomic
def move_entry(entry: ListEntry, place: int) -> None:
    """Make the entry the list's first, second and so on. A place past the end is the last."""
    hold(entry.source_list)
    entries = list(entry.source_list.entries.only("position", "source_list"))
    if entry in entries:
        moved = entries.pop(entries.index(entry))
        entries.insert(min(max(place, 1), len(entries) + 1) - 1, moved)
        misplaced = {position: other for position, other in enumerate(entries, 1) if other.position != position}
        for position, other in misplaced.items():
            other.position = position
        ListEntry.objects.bulk_update(misplaced.values(), ["position"])


def remove_entry(entry: ListEntry) -> None:
    """Take an entry out of its list. Its link stays among the author's links."""
    ListEntry.objects.filter(id=entry.id).delete()


def retry_rows(rows: Sequence[ListRow]) -> int:
    """Order new snapshots of the rows that are dead or failed, and of those that share their links. Count them."""
    require_fetching()
    retried: set[int] = set()
    for row in rows:
        if row.can_be_retried and row.entry.id not in retried:
            require_quota(row.entry.source_list.author)
            entries = _sharing(row)
            retried.update(entry.id for entry in entries)
            _order_again(entries, row.entry.link)
    return len(retried)


def take_capture(row: ListRow, capture_id: str = "") -> Link:
    """Cite the archive's capture that a dead or failed row is offered. `capture_id` is the one that the author saw."""
    source_list = row.entry.source_list
    capture: Capture | None = offers_for(source_list, [row]).get(row.entry.id)
    if capture is None or capture_id not in ("", capture.id):
        raise Refusal(_("That capture is no longer on offer for this source."))
    link = link_to(capture, source_list.author_id) or cite_capture(capture)
    keep_link(source_list.author, link)
    shared = ListEntry.objects.filter(id__in=[entry.id for entry in _sharing(row)])
    shared.update(link=link, error="", replaces_dead=True)
    return link


def _mend(row: ListRow, page: str) -> None:
    """Give an entry another address, and a link to that. The other pinpoints of a dead page follow it."""
    author = row.entry.source_list.author
    if names_archive(page):
        link_named(page, author)
    else:
        snapshot_url(page)
        require_fetching()
        require_quota(author)
    entries = _sharing(row) if row.can_be_retried else [row.entry]
    for entry in entries:
        entry.url, entry.alternatives = page, []
    ListEntry.objects.bulk_update(entries, ["url", "alternatives"])
    _order_again(entries, row.entry.link)


def _names_of(row: ListRow) -> list[str]:
    return [page_address(row.url), row.link.address if row.link else ""]


def _sharing(row: ListRow) -> list[ListEntry]:
    """Return the row's entry, and the others of its list for the same page and link."""
    entries = row.entry.source_list.entries.filter(link=row.entry.link_id)
    return [entry for entry in entries if page_address(entry.url) == page_address(row.entry.url)]


def _order_again(entries: Sequence[ListEntry], former: Link | None) -> None:
    """Order entries anew. What was private stays so."""
    if entries:
        base = base_order(entries[0].source_list)
        order_entries(entries, replace(base, private=base.private or bool(former and former.private)))
