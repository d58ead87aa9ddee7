"""The API for snapshots, links and citations."""

from datetime import datetime
from types import SimpleNamespace
from typing import Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from ingest.access import Role
from ingest.archive import ledger
from perma.citations.exports import bibtex, csl_item, ris, robust_link
from perma.citations.styles import citations
from perma.links import actions, own_citations
from perma.links.folders import folder_for
from perma.links.lookup import base_is_local, manages
from perma.links.organisations import sight_change
from perma.links.other_captures import still_public
from perma.models import Link, QualityWarning
from perma.snapshots.snapshot_jobs import SnapshotOrder, order_snapshot
from portal.citing import list_api
from portal.citing.link_access import link_by_code, open_link, require_visible, with_notices
from portal.citing.schemas import StrictSchema
from portal.citing.views.my_links import own_link
from portal.citing.views.own_citations import own_work
from portal.citing.views.permalinks import link_for
from portal.common.pagination import ApiPagination
from portal.common.permissions import ApiRole, PortalRequest, SignedInRequest

router = Router(tags=["citing"])
router.add_router("", list_api.router)
AUTHOR = ApiRole(Role.READER)


class PublicLink(Schema):
    code: str
    link: str = Field(validation_alias="address")
    url: str
    status: Link.State = Field(validation_alias="state")
    error: str = Field(validation_alias="reason", description="Why it failed or was withdrawn")
    dead: bool = Field(validation_alias="is_dead", description="The address led to no page, whatever the status")
    http_status: int | None
    title: str = Field(validation_alias="name")
    description: str
    method: Link.Method | Literal[""]
    warnings: list[QualityWarning]
    warning_messages: list[str]
    private: bool
    handed_out: bool = Field(description="Somebody else was given it to cite, so it is permanent")
    capture_id: str
    captured_at: datetime | None
    sha256: str = Field(description="Of the page's payload")


class OwnLink(PublicLink):
    notes: str
    folder: int | None = Field(validation_alias="folder_id")
    created_at: datetime


class KeptLink(PublicLink):
    notes: str = Field(validation_alias="own_notes")
    folder: int = Field(validation_alias="own_folder")
    created_at: datetime
    managed: bool = Field(validation_alias="is_managed", description="False for a link that you only cite")


class ChangedLink(OwnLink):
    gains_sight: list[str] = Field(description="The users in whose folders it now is, and was not")
    loses_sight: list[str]
    still_public: int = Field(description="For a private link, the other captures of its page that anybody can read")


class LinkChange(StrictSchema):
    title: str | None = None
    description: str | None = None
    notes: str | None = None
    private: bool | None = None
    folder: int | None = None


class NewSnapshot(StrictSchema):
    url: str
    title: str = ""
    description: str = ""
    notes: str = ""
    private: bool = False
    folder: int | None = None


class OwnCorrection(StrictSchema):
    title: str = Field("", description="Each is empty where the record's value stands")
    authors: list[str] = Field([], description="A person as “Novak, Ana”, a body in braces; “-” alone for none")
    issued: str = Field("", description="A year, a month or a day; “-” for none")


class Withdrawal(StrictSchema):
    reason: str
    legal: bool = Field(False, description="Answer 451, not 410")


class Citations(Schema):
    styles: dict[str, str] = Field(description="By apa, chicago, mla, iso690 and the library's added styles")
    bibtex: str
    ris: str
    csl: dict[str, Any]
    robust_link: str
    base_is_local: bool = Field(description="The link cannot be opened from elsewhere")


@router.post("/snapshots", response={202: OwnLink}, auth=AUTHOR)
def make_snapshot(request: SignedInRequest, order: NewSnapshot) -> Status[Link]:
    """Order a snapshot. Ask for its link until `status` is no longer `pending`."""
    given = order.dict() | {"folder": folder_for(request.user, order.folder)}
    return Status(202, order_snapshot(SnapshotOrder(author=request.user, **given)))


@router.post("/captures/{capture_id}/link", response=PublicLink)
def cite_a_capture(request: PortalRequest, capture_id: str) -> Any:
    """The permanent link of a capture, made if it has none. It needs no account."""
    capture = get_object_or_404(request.policy.captures().select_related("volume__file"), id=capture_id)
    return one_link(request, link_for(request, capture).code)


@router.get("/links", response=list[KeptLink], auth=AUTHOR)
@paginate(ApiPagination)
def my_links(request: SignedInRequest, q: str = "", folder: int | None = None) -> QuerySet[Link]:
    """The links in your own and shared folders, and those that you have cited, the newest first."""
    ledger.catch_up()
    within = None if folder is None else folder_for(request.user, folder)
    return own_citations.my_links(request.user, request.policy, q, within)


@router.get("/links/{code}", response=PublicLink)
@with_notices
def one_link(request: PortalRequest, code: str) -> Any:
    """A link, by its code as anybody may have typed it."""
    link = link_by_code(code)
    if link.state == Link.State.DONE:
        open_link(link, request.policy)
    elif not (link.state == Link.State.FAILED and manages(request.user.pk, link)):
        require_visible(link, request.policy)
    return link


@router.patch("/links/{code}", response=ChangedLink, auth=AUTHOR)
@with_notices
def change_link(request: SignedInRequest, code: str, change: LinkChange) -> Any:
    """Change what is said of one of your links, or where it is kept."""
    folder = None if change.folder is None else folder_for(request.user, change.folder)
    link = own_link(request, code)
    sight = sight_change(link.folder, folder or link.folder)
    link = actions.change_link(link, by=request.user, **change.dict() | {"folder": folder})
    derived = {name: getattr(link, name) for name in ("address", "name", "warning_messages", "is_dead")}
    return SimpleNamespace(**vars(link), **derived, **sight, still_public=still_public(link))


@router.delete("/links/{code}", response={204: None}, auth=AUTHOR)
@with_notices
def delete_link(request: SignedInRequest, code: str) -> Any:
    """Delete one of your links and its snapshot, within 24 hours of making it."""
    actions.delete_link(own_link(request, code), by=request.user)
    return Status(204, None)


@router.get("/links/{code}/citations", response=Citations)
@with_notices
def link_citations(request: PortalRequest, code: str, language: Literal["sl", "en"] = "en") -> Any:
    """A link in each citation style and format, with your own corrections."""
    work = own_work(request, open_link(link_by_code(code), request.policy))
    return Citations(
        styles={citation.style: citation.text for citation in citations(work, language)},
        bibtex=bibtex(work),
        ris=ris(work),
        csl=csl_item(work),
        robust_link=robust_link(work),
        base_is_local=base_is_local(),
    )


@router.put("/links/{code}/correction", response={204: None}, auth=AUTHOR)
@with_notices
def correct_citation(request: SignedInRequest, code: str, correction: OwnCorrection) -> Any:
    """Replace your corrections of a link's citation. Nobody else's citation changes."""
    link = open_link(link_by_code(code), request.policy).link
    own_citations.correct_citation(request.user, link, **correction.dict() | {"authors": "\n".join(correction.authors)})
    return Status(204, None)


@router.put("/links/{code}/withdrawal", response={204: None}, auth=ApiRole(Role.LIBRARIAN))
@with_notices
def withdraw_link(request: SignedInRequest, code: str, withdrawal: Withdrawal) -> Any:
    """Put a notice in a link's place."""
    actions.withdraw(link_by_code(code), withdrawal.reason, legal=withdrawal.legal, by=request.user.get_username())
    return Status(204, None)


@router.delete("/links/{code}/withdrawal", response={204: None}, auth=ApiRole(Role.LIBRARIAN))
@with_notices
def reinstate_link(request: SignedInRequest, code: str) -> Any:
    """Take the notice away."""
    actions.reinstate(link_by_code(code), by=request.user.get_username())
    return Status(204, None)
