"""Making a list, and ordering the snapshots of its addresses."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Max, QuerySet, Sum
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from ingest.characters import storable
from ingest.collect.fetch.address_guard import require_fetching
from ingest.exceptions import Refusal, Unavailable
from perma.links.folders import folders_of
from perma.links.own_citations import keep_link
from perma.links.text_input import cut_line
from perma.lists.archive_addresses import link_named, names_archive, split_source
from perma.lists.copies import absent_places
from perma.models import Link, ListEntry, ListPaper, SourceList
from perma.papers.paper import CitedAddress
from perma.snapshots.snapshot_jobs import MAX_ALTERNATIVES, MAX_URL_LENGTH, SnapshotOrder, order_snapshot, snapshot_url

MAX_ENTRIES = 500
MAX_LIST_NAME = 200
MAX_CONTEXT = 500
MAX_KEPT_PAPERS = 500 << 20
"""Bytes for each author. The papers lie in the database."""

TakeSnapshot = Callable[[SnapshotOrder], Link]
IN_TURN: TakeSnapshot = partial(order_snapshot, in_batch=True)


@dataclass(frozen=True, slots=True)
class PaperFile:
    name: str
    """With the extension `.docx` or `.odt`."""
    body: bytes


def order_list(
    sources: Sequence[CitedAddress],
    base: SnapshotOrder,
    name: str = "",
    paper_date: date | None = None,
    paper: PaperFile | None = None,
    take: TakeSnapshot = IN_TURN,
) -> SourceList:
    """Make a list with an entry for each source, and order one snapshot of each page with the settings of `base`.

    A refused address keeps its entry, with the reason.
    """
    assert base.author
    if not sources:
        raise Refusal(_("No web address was found."))
    require_room(len(sources))
    if paper:
        _require_room_for_paper(base.author, paper)
    require_fetching()
    with transaction.atomic():
        source_list = SourceList.objects.create(
            author=base.author,
            name=cut_line(name, MAX_LIST_NAME),
            paper_date=paper_date,
            folder=base.folder,
            private=base.private,
        )
        if paper:
            ListPaper.objects.create(source_list=source_list, name=cut_line(paper.name[-200:], 200), body=paper.body)
        entries = append_entries(source_list, [entry_for(source) for source in sources])
    order_entries(entries, base, take)
    return source_list


def lists_of(user: User) -> QuerySet[SourceList]:
    """Return the user's lists, the newest first, each with its `size`."""
    lists = SourceList.objects.filter(author=user).select_related("publication").defer("publication__entries")
    return lists.annotate(size=Count("entries")).order_by("-id")


def entry_for(source: CitedAddress) -> ListEntry:
    """Return an unsaved entry, which says that it was not ordered until it is."""
    address = split_source(url := cut_line(source.url, MAX_URL_LENGTH + 1))
    others = (cut_line(text, MAX_URL_LENGTH + 1) for text in source.alternatives[:MAX_ALTERNATIVES])
    return ListEntry(
        url=url,
        alternatives=[text for text in others if text != url],
        found_as=storable(source.found_as),
        context=cut_line(source.context, MAX_CONTEXT),
        pinpoint=address.pinpoint,
        quote=address.quote,
        error=_("Its snapshot has not been ordered yet."),
    )


@transaction.atomic
def append_entries(source_list: SourceList, entries: list[ListEntry]) -> list[ListEntry]:
    hold(source_list)
    require_room(source_list.entries.count() + len(entries))
    last = source_list.entries.aggregate(last=Max("position"))["last"] or 0
    for position, entry in enumerate(entries, last + 1):
        entry.source_list, entry.position = source_list, position
    return ListEntry.objects.bulk_create(entries)


def order_entries(entries: Sequence[ListEntry], base: SnapshotOrder, take: TakeSnapshot = IN_TURN) -> None:
    """Give stored entries new links. Those that differ only in their pinpoints share one."""
    by_page = defaultdict(list)
    for entry in entries:
        by_page[tuple(dict.fromkeys(map(page_address, (entry.url, *entry.alternatives))))].append(entry)
    for same_page in by_page.values():
        url, *alternatives = (split_source(text).page for text in (same_page[0].url, *same_page[0].alternatives))
        pinpoint, *others = {split_source(entry.url).pinpoint for entry in same_page}
        if pinpoint and not others and not alternatives:
            url = f"{url}#{pinpoint}"
        link, error = None, ""
        try:
            if base.author and names_archive(url):
                keep_link(base.author, link := link_named(url, base.author))
            else:
                link = take(replace(base, url=url, alternatives=tuple(alternatives)))
        except Unavailable:
            raise
        except Refusal as refusal:
            error = cut_line(str(refusal), 2000)
        stored = ListEntry.objects.filter(id__in=[entry.id for entry in same_page])
        stored.update(link=link, error=error, replaces_dead=False)
        if link:
            separate_routes(same_page, link, base, take)


def separate_routes(
    entries: Sequence[ListEntry], link: Link, base: SnapshotOrder, take: TakeSnapshot = IN_TURN
) -> None:
    """Give a snapshot of its own to each entry whose fragment proves to be no place in the shared one.

    On a page that scripts build, `#contact` may choose another page, and only the finished snapshot tells.
    """
    own = split_source(link.url).pinpoint
    sharing = [entry for entry in entries if split_source(entry.url).pinpoint not in ("", own)]
    sharing = [
        entry for entry in sharing if not (entry.alternatives or entry.replaces_dead or names_archive(entry.url))
    ]
    if sharing and link.rendered_id and not link.is_dead:
        for fragment in absent_places(link, sorted({split_source(entry.url).pinpoint for entry in sharing})):
            same = [entry for entry in sharing if split_source(entry.url).pinpoint == fragment]
            order_entries(same, replace(base, private=base.private or link.private), take)


def base_order(source_list: SourceList) -> SnapshotOrder:
    """Return the settings of a list's new snapshots. They are private if the author has lost the list's folder."""
    folder = folders_of(source_list.author_id).filter(id=source_list.folder_id or 0).first()
    has_left = folder is None and source_list.folder_id is not None
    return SnapshotOrder("", source_list.author, folder, source_list.private or has_left)


def page_address(text: str) -> str:
    """Return an address without its pinpoint, normalised if it can be."""
    page = split_source(text).page
    try:
        return snapshot_url(page)
    except Refusal:
        return page


def hold(source_list: SourceList) -> None:
    """Make other changes of the list wait for this transaction."""
    if not SourceList.objects.select_for_update().filter(id=source_list.id).values_list("id"):
        raise Refusal(_("This list has been deleted."))


def require_room(count: int) -> None:
    if count > MAX_ENTRIES:
        message = _("A list can have at most %(limit)d sources, and this one would have %(count)d.")
        raise Refusal(message % {"limit": MAX_ENTRIES, "count": count})


def _require_room_for_paper(author: User, paper: PaperFile) -> None:
    kept = ListPaper.objects.filter(source_list__author=author).aggregate(size=Sum(Length("body"), default=0))["size"]
    if kept + len(paper.body) > MAX_KEPT_PAPERS:
        message = _("Your lists can keep at most %(limit)d MiB of papers. Delete one under its list's details.")
        raise Refusal(message % {"limit": MAX_KEPT_PAPERS >> 20})
