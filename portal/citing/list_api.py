"""The API for source lists."""

from collections.abc import Sequence
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import HttpResponseBase
from ninja import Router, Status
from ninja.pagination import paginate

from ingest.access import Role
from ingest.archive import ledger
from perma.citations.exports import csl_item
from perma.links.folders import folder_for
from perma.lists import editing, publishing
from perma.lists.checks import running_check
from perma.lists.findings import ReportedCheck
from perma.lists.listings import Listing, listed_rows, own_listing, published_listing
from perma.lists.ordering import lists_of
from perma.lists.rows import ListRow, offers_for, rows_of
from perma.models import ListEntry, SourceList
from portal.citing.link_access import with_notices
from portal.citing.list_downloads import DEFAULT_STYLE, bibliography_file, cached_bibliography
from portal.citing.list_schemas import (
    Bibliography,
    ListEntryChange,
    ListWithdrawal,
    NewListEntries,
    NewListEntry,
    NewSourceList,
    OwnListEntry,
    OwnSourceList,
    PublishingAnswer,
    SourceListChange,
    SourceListSummary,
)
from portal.citing.views.list_entries import find_row
from portal.citing.views.lists import own_list, publish_within_limit, start_check
from portal.citing.views.published_lists import open_publication, publication_by_code
from portal.common.pagination import ApiPagination
from portal.common.permissions import ApiRole, PortalRequest, SignedInRequest

router = Router(tags=["source lists"], auth=ApiRole(Role.READER))
LIBRARIAN = ApiRole(Role.LIBRARIAN)

Language = Literal["sl", "en"]
FileFormat = Literal["bib", "ris", "json"]


@router.get("/lists", response=list[SourceListSummary])
@paginate(ApiPagination)
def my_lists(request: SignedInRequest) -> QuerySet[SourceList]:
    """Your source lists, the newest first."""
    ledger.catch_up()
    return lists_of(request.user)


@router.post("/lists", response={201: OwnSourceList})
def make_list(request: SignedInRequest, given: NewSourceList) -> Any:
    """Make a list, and order the snapshots of its entries."""
    entries, folder = _new_entries(given.entries), folder_for(request.user, given.folder)
    editing.require_orderable(entries)
    made = editing.make_list(request.user, given.name, given.description, given.paper_date)
    editing.change_list(made, folder=folder, private=given.private)
    if entries:
        editing.add_entries(made, entries, request.policy)
    return Status(201, one_list(request, made.id))


@router.get("/lists/{int:id}", response=OwnSourceList)
def one_list(request: SignedInRequest, id: int) -> Any:
    """A list with its entries. Ask again while any is `pending`, or while `checking`."""
    found = own_list(request, id)
    entries = _entries(request, found, rows_of(found, request.policy))
    derived = {"public_address": found.public_address, "checking": bool(running_check(found))}
    return vars(found) | derived | {"entries": entries, "size": len(entries)}


@router.patch("/lists/{int:id}", response=OwnSourceList)
def change_list(request: SignedInRequest, id: int, change: SourceListChange) -> Any:
    """Change what is sent."""
    changes = change.dict(exclude_unset=True)
    if "folder" in changes:
        changes["folder"] = folder_for(request.user, change.folder)
    editing.change_list(own_list(request, id), **changes)
    return one_list(request, id)


@router.delete("/lists/{int:id}", response={204: None})
def delete_list(request: SignedInRequest, id: int) -> Any:
    """Delete a list, and unpublish it. Its links stay."""
    publishing.delete_list(own_list(request, id))
    return Status(204, None)


@router.post("/lists/{int:id}/entries", response={201: list[OwnListEntry]})
def add_entries(request: SignedInRequest, id: int, given: NewListEntries) -> Any:
    """Add the entries that the list lacks, and answer with those."""
    found = own_list(request, id)
    added = {entry.id for entry in editing.add_entries(found, _new_entries(given.entries), request.policy)}
    return Status(
        201, _entries(request, found, [row for row in rows_of(found, request.policy) if row.entry.id in added])
    )


@router.patch("/lists/{int:id}/entries/{int:entry}", response=OwnListEntry)
def change_entry(request: SignedInRequest, id: int, entry: int, change: ListEntryChange) -> Any:
    """Mend an entry's address, change its pinpoint or quotation, or move it."""
    editing.edit_entry(_row(request, id, entry), request.policy, **change.dict())
    return _entry(request, id, entry)


@router.delete("/lists/{int:id}/entries/{int:entry}", response={204: None})
def remove_entry(request: SignedInRequest, id: int, entry: int) -> Any:
    """Take an entry out of its list. Its link stays."""
    editing.remove_entry(_row(request, id, entry).entry)
    return Status(204, None)


@router.post("/lists/{int:id}/entries/{int:entry}/retry", response=OwnListEntry)
def retry_entry(request: SignedInRequest, id: int, entry: int) -> Any:
    """Order a new snapshot, if the entry is dead or failed."""
    editing.retry_rows([_row(request, id, entry)])
    return _entry(request, id, entry)


@router.post("/lists/{int:id}/entries/{int:entry}/capture", response=OwnListEntry)
def take_capture(request: SignedInRequest, id: int, entry: int) -> Any:
    """Cite the entry's `nearest_capture` in the place of its dead address."""
    editing.take_capture(_row(request, id, entry))
    return _entry(request, id, entry)


@router.post("/lists/{int:id}/checks", response={202: OwnSourceList})
def check_list(request: SignedInRequest, id: int) -> Any:
    """Check each source against the live web. Ask for the list until `checking` is false."""
    start_check(request, own_list(request, id))
    return Status(202, one_list(request, id))


@router.get("/lists/{int:id}/bibliography", response=Bibliography)
def list_bibliography(request: SignedInRequest, id: int, style: str = DEFAULT_STYLE, language: Language = "en") -> Any:
    """Your list in a citation style."""
    return _bibliography(_own_listing(request, id), style, language)


@router.get("/lists/{int:id}/export")
def export_list(request: SignedInRequest, id: int, format: FileFormat = "json") -> HttpResponseBase:
    """Your list as one BibTeX, RIS or CSL-JSON file."""
    return bibliography_file(_own_listing(request, id), f"list-{id}", format)


@router.get("/lists/{int:id}/publication", response=PublishingAnswer)
def plan_publishing(request: SignedInRequest, id: int) -> Any:
    """What publishing the list now would show, and what it would leave out."""
    found = own_list(request, id)
    plan = publishing.plan_publishing(found, rows_of(found, request.policy))
    return {
        "code": found.publication.code if found.public_address else None,
        "link": found.public_address,
        "shown": [row.entry.id for row in plan.shown],
        "left_out": [row.entry.id for row in plan.left_out],
    }


@router.put("/lists/{int:id}/publication", response=PublishingAnswer)
def publish_list(request: SignedInRequest, id: int) -> Any:
    """Publish the list as it stands. Later changes reach readers when you do this again, under the same code."""
    publish_within_limit(request, own_list(request, id))
    return plan_publishing(request, id)


@router.delete("/lists/{int:id}/publication", response={204: None})
def unpublish_list(request: SignedInRequest, id: int) -> Any:
    """Put a notice in the published list's place."""
    publishing.unpublish(own_list(request, id))
    return Status(204, None)


@router.get("/published-lists/{code}", response=Bibliography, auth=None)
@with_notices
def published_list(request: PortalRequest, code: str, style: str = DEFAULT_STYLE, language: Language = "en") -> Any:
    """A published list in a citation style. It needs no account."""
    return _bibliography(published_listing(open_publication(code)), style, language)


@router.put("/published-lists/{code}/withdrawal", response={204: None}, auth=LIBRARIAN)
@with_notices
def withdraw_list(request: SignedInRequest, code: str, withdrawal: ListWithdrawal) -> Any:
    """Put the library's notice in a published list's place."""
    publishing.withdraw_list(publication_by_code(code), withdrawal.reason, by=request.user.get_username())
    return Status(204, None)


@router.delete("/published-lists/{code}/withdrawal", response={204: None}, auth=LIBRARIAN)
@with_notices
def reinstate_list(request: SignedInRequest, code: str) -> Any:
    """Take the library's notice away."""
    publishing.reinstate_list(publication_by_code(code), by=request.user.get_username())
    return Status(204, None)


def _new_entries(given: Sequence[NewListEntry]) -> list[ListEntry]:
    return [editing.new_entry(entry.url, entry.pinpoint, entry.quote) for entry in given]


def _own_listing(request: SignedInRequest, id: int) -> Listing:
    found = own_list(request, id)
    return own_listing(found, rows_of(found, request.policy), request.policy)


def _row(request: SignedInRequest, id: int, entry: int) -> ListRow:
    return find_row(request, own_list(request, id), entry)[0]


def _entry(request: SignedInRequest, id: int, entry: int) -> dict[str, Any]:
    row = _row(request, id, entry)
    return _entries(request, row.entry.source_list, [row])[0]


def _entries(request: SignedInRequest, source_list: SourceList, rows: Sequence[ListRow]) -> list[dict[str, Any]]:
    sources, offers = listed_rows(source_list, rows, request.policy), offers_for(source_list, rows)
    return [
        {
            "id": row.entry.id,
            "url": row.url,
            "status": row.state,
            "message": row.message,
            "code": row.link and row.link.code,
            "link": row.cited_link or None,
            "title": source.work.title if (source := sources.get(row.entry.id)) else "",
            "pinpoint": row.pinpoint,
            "quote": row.entry.quote,
            "nearest_capture": offers.get(row.entry.id),
            "check": _check(source.check if source else None),
        }
        for row in rows
    ]


def _bibliography(listing: Listing, style: str, language: str) -> dict[str, Any]:
    entries = []
    for citation in cached_bibliography(listing.works, style, language):
        source = listing.sources[citation.position]
        work = source.work
        cited = {"code": work.code, "link": work.passage_link, "pinpoint": work.pinpoint, "quote": work.quote}
        written = {"text": citation.text, "html": citation.html, "csl": csl_item(work)}
        entries.append(cited | written | {"check": _check(source.check)})
    return {"name": listing.name, "description": listing.description, "entries": entries, "dead": listing.dead_urls}


def _check(check: ReportedCheck | None) -> dict[str, Any] | None:
    return vars(check.found) | {"explanation": check.explanation, "quotation": check.quote_state} if check else None
