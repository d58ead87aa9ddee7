"""Links to captures that the archive already holds."""

from dataclasses import replace

from django.utils.translation import gettext as _

from ingest.access import PUBLIC, Policy
from ingest.archive import ledger
from ingest.archive.collections import name_of
from ingest.archive.models import Capture, Collection
from ingest.archive.payloads import open_payload
from ingest.exceptions import Refusal
from perma.links.link_entries import write_link
from perma.links.lookup import links_showing, unused_code
from perma.links.reconcile import SNAPSHOTS, reconciled
from perma.models import Link
from perma.replay.embedded_captures import captures_shown


def link_to(capture: Capture, user_id: int | None = None) -> Link | None:
    """Return the capture's link if the user can have it as it is: it is their own, or no author can take it back."""
    link = _link_of(capture)
    return None if link and _needs_handing_out(link, user_id) else link


def cite_capture(capture: Capture) -> Link:
    """Return the capture's one link, for good. A new link is frozen with the resources that the public can see."""
    if link := _link_of(capture):
        return hand_out(link)
    policy = Policy.load(PUBLIC)
    if not policy.decide(capture).listed:
        raise Refusal(_("Only a capture that the public may know of can have a permanent link."))
    open_payload(capture)  # Raises if the capture is damaged, or is a revisit without its original.
    # A snapshot can be deleted or made private, so no other link may depend on its captures.
    snapshots = Collection.objects.filter(name=name_of(SNAPSHOTS)).values_list("id", flat=True)
    # A restricted page is frozen with all its resources, for the day when it opens. Replay checks each one anyway.
    restrictions = policy.restrictions(readable=policy.decide(capture).readable)
    shown = captures_shown(
        capture, replace(policy, all_restrictions=restrictions, unpublished=policy.unpublished.union(snapshots))
    )
    ids = [pk for part in shown.captures for pk in (part.id, part.original_id) if pk]
    with ledger.locked():
        link = Link.objects.filter(capture_id=capture.id).first() or write_link(
            unused_code(),
            state=Link.State.DONE,
            method=Link.Method.CRAWL,
            url=capture.url,
            capture_id=capture.id,
            captured_at=capture.time,
            sha256=capture.sha256,
            captures=list(dict.fromkeys(ids)),
        )
    return reconciled(link)


def _link_of(capture: Capture) -> Link | None:
    """Return the capture's own link, or the link of the snapshot that it belongs to."""
    links = links_showing([capture.id])
    return next((link for link in links if link.is_snapshot or link.capture_id == capture.id), None)


def _needs_handing_out(link: Link, user_id: int | None) -> bool:
    is_open = link.state == Link.State.DONE and not link.private
    return is_open and not link.handed_out and link.author_id not in (None, user_id)


def hand_out(link: Link) -> Link:
    """Make a public link permanent, because somebody other than its author cites it."""
    with ledger.locked():
        link.refresh_from_db()
        if _needs_handing_out(link, None):
            link = write_link(link.code, handed_out=True)
    return reconciled(link)
