"""Reconciliation: making the archive match what the ledger says of each link. Every step is idempotent."""

import logging
from contextlib import AbstractContextManager
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from ingest.archive import ledger
from ingest.archive.collections import ensure_collection, name_of, publish
from ingest.archive.deposits import file_lock, file_state, record_file
from ingest.archive.memberships import set_collections
from ingest.archive.models import ArchiveFile, Capture, Collection
from ingest.archive.storage import sha256_of, stored_path
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.locks import lock
from ingest.jobs.models import Job
from ingest.jobs.outbox import drain_index
from ingest.jobs.runner import RunningJob, enqueue
from ingest.pipeline.intake import IngestOptions, ingest_paths
from ingest.pipeline.ownership import set_owner
from ingest.preservation.file_removal import Removal, remove
from perma.links.link_entries import revisions, write_link
from perma.links.lookup import captures_in
from perma.links.snapshot_files import snapshot_path
from perma.models import FrozenCapture, Link

logger = logging.getLogger(__name__)

SNAPSHOTS, WITHDRAWN = "Snapshots", "Withdrawn snapshots"
"""The titles of two collections. The second is never published."""
ENQUEUE_TIMEOUT = timedelta(minutes=1)


def link_lock(code: str) -> AbstractContextManager[None]:
    return lock(f"link-{code[:2]}")


def reconciled(link: Link) -> Link:
    """Bring the archive into line with the link if needed, and return the link."""
    if link.state == Link.State.PENDING:
        _resume_pending(link)
    elif not link.settled:
        with link_lock(link.code):
            link.refresh_from_db()
            if not link.settled:
                _reconcile_link(link)
    return link


def reconcile_links() -> int:
    """Reconcile each unsettled link and each snapshot that the database has lost. Return their number."""
    ledger.catch_up()
    in_archive = Exists(Capture.objects.filter(id=OuterRef("capture_id")))
    lost = Link.objects.filter(~in_archive, ~Q(method=Link.Method.CRAWL), state=Link.State.DONE)
    for code in lost.values_list("code", flat=True):
        if snapshot_path(code).exists():
            Link.objects.filter(code=code).update(settled=False)
    codes = list(Link.objects.filter(settled=False).values_list("code", flat=True))
    for code in codes:
        try:
            reconciled(Link.objects.get(code=code))
        except Unavailable:
            raise
        except Refusal as refusal:
            logger.warning("The link %s cannot be restored. %s", code, refusal)
    return len(codes)


def reconcile() -> int:
    """Make the ledger, the database and the archive agree after a loss or a restore. Count the links updated."""
    ledger.repair()
    # The database is read first, so that a link made meanwhile is never taken for one that the ledger lacks.
    in_database, in_ledger = dict(Link.objects.values_list("code", "revision")), revisions()
    if any(revision > in_database.get(code, 0) for code, revision in in_ledger.items()):
        ledger.read_again()
    for code, revision in in_database.items():
        if revision > in_ledger.get(code, 0):
            with ledger.locked():
                frozen = FrozenCapture.objects.filter(link=code).values_list("capture_id", flat=True)
                write_link(code, captures=list(frozen))
    return reconcile_links()


def reconcile_job(job: RunningJob) -> dict[str, int]:
    return {"links": reconcile()}


def end_pending(code: str, **changes: object) -> None:
    """Record a snapshot's result, unless its author has deleted it or another worker has finished it."""
    with ledger.locked():
        if Link.objects.filter(code=code, state=Link.State.PENDING).exists():
            write_link(code, **changes)


def _resume_pending(link: Link) -> None:
    """Mark a pending link as failed if its job failed, or enqueue a new job if it has none."""
    if link.job and link.job.state == Job.State.FAILED:
        end_pending(link.code, state=Link.State.FAILED, reason=link.job.error or link.job.state)
        link.refresh_from_db()
    elif link.job is None and timezone.now() - link.created_at > ENQUEUE_TIMEOUT:
        link.job = enqueue("batch-snapshot", owner=link.author, code=link.code)
        link.save(update_fields=["job"])


def _reconcile_link(link: Link) -> None:
    if link.state in (Link.State.FAILED, Link.State.DELETED):
        _discard_snapshot(link)
    elif link.is_snapshot:
        _sync_snapshot(link)
    title = Capture.objects.filter(id=link.shown_id).values_list("document__title", flat=True).first()
    link.page_title, link.settled = title or "", True
    link.http_status = Capture.objects.filter(id=link.capture_id).values_list("status", flat=True).first()
    derived = {"page_title": link.page_title, "http_status": link.http_status}
    Link.objects.filter(code=link.code, revision=link.revision).update(**derived, settled=True)


def _discard_snapshot(link: Link) -> None:
    path = snapshot_path(link.code)
    of_link = Q(id__in=captures_in(link).values("volume__file")) | Q(path=stored_path(path))
    if files := list(ArchiveFile.objects.filter(of_link)):
        remove(Removal(files))
        drain_index(interactive=True)
    path.unlink(missing_ok=True)


def _sync_snapshot(link: Link) -> None:
    """Ingest the snapshot if needed, and give its captures the owner and the collection that the link requires."""
    withdrawn, owner = link.state == Link.State.WITHDRAWN, link.author if link.private else None
    path, captures, collections = snapshot_path(link.code), captures_in(link), _collections_of(link)
    owner_id = owner.pk if owner else None
    is_new = False
    if path.exists() and not captures.filter(volume__file__complete=True).exists():
        is_new = file_state(sha256_of(path)) is None
        options = IngestOptions(collections[0].name if is_new else "", in_place=True, owner=owner_id, interactive=True)
        for error in ingest_paths([path], options).errors:
            logger.warning("%s: %s", error["file"], error["message"])
    for file in ArchiveFile.objects.filter(id__in=captures.values("volume__file")):
        with file_lock(file.sha256):
            record_file(file.sha256, owner=owner.get_username() if owner else None)
        # Otherwise it stays where it is, since a librarian may have moved it to an unpublished collection.
        if is_new or withdrawn or file.collections.filter(name=name_of(WITHDRAWN)).exists():
            set_collections(file, collections)
    set_owner([pk for pk, current in captures.values_list("id", "owner") if current != owner_id], owner_id)
    drain_index(interactive=True)


def _collections_of(link: Link) -> list[Collection]:
    """Return the collections for a link's snapshot. One whose own collections are all removed stays closed."""
    withdrawn = link.state == Link.State.WITHDRAWN
    if not withdrawn and (own := list(Collection.objects.filter(name__in=link.collections).order_by("name"))):
        return own
    title = WITHDRAWN if withdrawn or link.collections else SNAPSHOTS
    collection = Collection.objects.filter(name=name_of(title)).first() or ensure_collection(title)
    if title == WITHDRAWN:
        publish(collection, False)
    return [collection]
