"""The access checks with which every page, download and API call of a link begins."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from ingest.access import AccessDecision, Policy
from ingest.archive.models import Capture, Tombstone
from ingest.describe.records.record_values import record_of
from ingest.exceptions import Refusal, Unavailable
from ingest.metadata.statements import Statement
from ingest.warc.streams import DamagedData
from perma.citations.works import CitedWork, work_of
from perma.evidence.downloads import contents_of, open_wacz, open_warc
from perma.links.codes import MistypedCode
from perma.links.lookup import captures_in, find_link, manages, may_open, policy_for
from perma.links.reconcile import reconciled
from perma.models import Link
from perma.replay.exceptions import CaptureNotFound, CapturePurged, absence_of
from portal.common.error_responses import API_PREFIXES, refuse
from portal.common.permissions import PortalRequest
from portal.common.ranges import ranged_download

MEDIA_TYPES = {"warc.gz": "application/gzip", "wacz": "application/wacz"}


class LinkClosed(Refusal):
    """A refusal that is shown as a notice in a link's place."""

    def __init__(self, status: int, heading: str, message: str, reason: str = "", link: Link | None = None) -> None:
        super().__init__(message)
        self.status, self.heading, self.reason, self.link = status, heading, reason, link


@dataclass(frozen=True)
class OpenedLink:
    """A link whose record the viewer may see. `decision` says whether its content is readable too."""

    link: Link
    page: Capture
    shown: Capture
    policy: Policy
    decision: AccessDecision

    @cached_property
    def record(self) -> list[Statement]:
        return record_of(self.shown.document, self.policy) if self.shown.document else []

    @cached_property
    def work(self) -> CitedWork:
        return work_of(self.link, self.record)

    def require_readable(self) -> None:
        if not self.decision.readable:
            raise _notice_for(absence_of(self.page, self.decision))

    def download(self, request: HttpRequest, extension: str) -> HttpResponseBase:
        """Return the link as a WARC file or a signed WACZ package, or the range of it that is asked for."""
        self.require_readable()
        link, policy = self.link, self.policy
        file = open_wacz(contents_of(link, policy)) if extension == "wacz" else open_warc(link, policy)
        return ranged_download(request, file.stream, file.sha256, f"{link.code}.{extension}", MEDIA_TYPES[extension])


def link_by_code(text: str) -> Link:
    """Find and reconcile the link with a typed code, or raise `LinkClosed`."""
    try:
        link = find_link(text)
    except MistypedCode as mistake:
        raise LinkClosed(404, _("The code is mistyped"), str(mistake)) from None
    if link is None:
        raise LinkClosed(404, _("There is no such link"), _("This archive has no link with that code."))
    return reconciled(link)


def require_visible(link: Link, policy: Policy) -> None:
    """Raise `LinkClosed` unless the link is done or pending, and open to the viewer."""
    if link.state == Link.State.DELETED:
        raise LinkClosed(410, _("This link was deleted"), _("Its author deleted it before it became permanent."))
    if link.state == Link.State.WITHDRAWN:
        why = _("The library withdrew it on a legal demand.") if link.legal else _("The library withdrew it.")
        raise LinkClosed(451 if link.legal else 410, _("This link was withdrawn"), why, link.reason, link)
    if not may_open(link, policy):
        raise LinkClosed(403, _("This link is private"), _("Only its author and their organisation can open it."))
    if link.state == Link.State.FAILED:
        mine = manages(policy.viewer.user_id, link)
        heading = _("The address is dead") if link.is_dead else _("The snapshot failed")
        message = _("The page could not be fetched, so this link has no copy.")
        raise LinkClosed(404, heading, message, link.reason if mine else "", link if mine else None)


def open_link(link: Link, policy: Policy) -> OpenedLink:
    """Load a finished link's page and apply the access rules to it, or raise `LinkClosed`."""
    require_visible(link, policy)
    if link.state == Link.State.PENDING:
        raise LinkClosed(409, _("The snapshot is being made"), _("The snapshot is not ready yet."))
    ids = [link.capture_id, link.shown_id]
    found = captures_in(link).select_related("document").defer("document__content").in_bulk(ids)
    page, policy = found.get(link.capture_id), policy_for(link.code, policy)
    if page is None:
        if tombstone := Tombstone.objects.filter(id__in=ids).first():
            raise _notice_for(CapturePurged(tombstone))
        message = _("The link is known, but the archive file that holds its copy is not in the archive at present.")
        raise LinkClosed(503, _("The copy is missing"), message)
    shown = found.get(link.shown_id, page)
    decision = policy.decide(page)
    for capture in dict.fromkeys([page, shown]):
        capture_decision = policy.decide(capture)
        if not capture_decision.listed:
            raise _notice_for(absence_of(capture, capture_decision))
        decision = decision if capture_decision.readable else capture_decision
    return OpenedLink(link, page, shown, policy, decision)


def with_notices(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Make a view answer `LinkClosed` with its notice, and damaged data with 503."""

    @wraps(view)
    def guarded(request: PortalRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, *args, **kwargs)
        except DamagedData as damage:
            raise Unavailable(str(damage)) from damage
        except LinkClosed as closed:
            if request.path.startswith(API_PREFIXES) or not request.accepts("text/html"):
                return refuse(request, f"{closed} {closed.reason}".strip(), closed.status)
            return render(request, "citing/closed.html", {"closed": closed}, status=closed.status)

    return guarded


def _notice_for(absence: CaptureNotFound) -> LinkClosed:
    return LinkClosed(absence.status, _("This copy is not open"), str(absence), absence.reason)
