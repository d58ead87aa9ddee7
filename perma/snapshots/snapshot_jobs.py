"""Ordering a snapshot, and the job that takes it.

The steps run in this order: the code enters the ledger, the code is shown, the WARC is written whole, the ledger
records it, the archive ingests it. A step that a crash interrupts is repeated.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access import Role, role_of
from ingest.archive import ledger
from ingest.collect.fetch.address_guard import require_fetching
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.runner import RunningJob, enqueue, run_now
from ingest.warc.urls import ascii_url, typed_url
from perma.links import text_input
from perma.links.actions import MAX_DESCRIPTION, MAX_NOTES, MAX_TITLE
from perma.links.folders import top_folder
from perma.links.link_entries import write_link
from perma.links.lookup import unused_code
from perma.links.reconcile import end_pending, link_lock, reconciled
from perma.models import Folder, Link, QualityWarning
from perma.snapshots.secret_urls import holds_secret
from perma.snapshots.signals import snapshot_taken
from perma.snapshots.writer import write_snapshot

MAX_URL_LENGTH = 8000
MAX_ALTERNATIVES = 8
QUOTA_DAYS = 30


@dataclass(frozen=True, slots=True)
class SnapshotOrder:
    url: str
    author: User | None = None
    """None for the command line."""
    folder: Folder | None = None
    private: bool = False
    title: str = ""
    description: str = ""
    notes: str = ""
    collections: tuple[str, ...] = ()
    """The names of the collections to join, instead of the one of all snapshots."""
    alternatives: tuple[str, ...] = ()
    """Other readings of `url`, tried in order while each is dead. The link takes the address that answers."""


def snapshot_url(text: str) -> str:
    """Normalise a typed address. The fragment stays, because some sites choose the page by it."""
    fragment = text_input.line(text.partition("#")[2], MAX_URL_LENGTH).removesuffix(">")
    url = typed_url(text) + (f"#{ascii_url(fragment)}" if fragment else "")
    if len(url) > MAX_URL_LENGTH:
        raise Refusal(_("An address can have at most %(limit)d characters.") % {"limit": MAX_URL_LENGTH})
    return url


def snapshots_left(user: User) -> int | None:
    """Return what remains of the user's quota, or None if the user has no quota."""
    if role_of(user) >= Role.LIBRARIAN:
        return None
    recent = Link.objects.filter(author=user, created_at__gt=timezone.now() - timedelta(days=QUOTA_DAYS))
    used = recent.filter(reason="").count() + recent.filter(state=Link.State.WITHDRAWN).count()
    return max(0, int(settings.HRAMBA_SNAPSHOT_QUOTA) - used)


def require_quota(user: User) -> None:
    if snapshots_left(user) == 0:
        message = _("You have used your quota of %(limit)d snapshots in %(days)d days.")
        raise Refusal(message % {"limit": settings.HRAMBA_SNAPSHOT_QUOTA, "days": QUOTA_DAYS})


def reserve(order: SnapshotOrder) -> Link:
    """Validate an order and create its pending link."""
    (url, *alternatives), notes = _readings(order), text_input.paragraphs(order.notes, MAX_NOTES)
    texts = {
        "title": text_input.line(order.title, MAX_TITLE),
        "description": text_input.line(order.description, MAX_DESCRIPTION),
    }
    require_fetching()
    folder = order.folder or (top_folder(order.author) if order.author else None)
    warnings = [QualityWarning.SECRET] if holds_secret(url) or holds_secret(order.url) else []
    if warnings and not order.author:
        raise _secret_without_author()
    private = bool(
        order.private or warnings or (folder and folder.organisation and folder.organisation.default_to_private)
    )
    if private and not order.author:
        raise Refusal(_("A private link needs an author."))
    with ledger.locked():
        if order.author:
            require_quota(order.author)
        placed = {"private": private, "warnings": warnings, "collections": list(order.collections)}
        link = write_link(unused_code(), url=url, author=order.author, **placed, **texts)
    link.folder, link.notes, link.alternatives = folder, notes, alternatives
    link.save(update_fields=["folder", "notes", "alternatives"])
    return link


def order_snapshot(order: SnapshotOrder, *, in_batch: bool = False) -> Link:
    """Reserve a link and enqueue its snapshot. Batches wait behind single snapshots."""
    link = reserve(order)
    link.job = enqueue("batch-snapshot" if in_batch else "snapshot", owner=order.author, code=link.code)
    link.save(update_fields=["job"])
    return link


def snapshot_now(order: SnapshotOrder) -> Link:
    """Take a snapshot in this process, and return its finished link."""
    code = reserve(order).code
    run_now("snapshot", owner=order.author, code=code)
    return Link.objects.get(code=code)


def snapshot_job(job: RunningJob, code: str) -> dict[str, str]:
    from perma.snapshots.capture import STEPS  # Playwright and the parsers are slow to import.
    from perma.snapshots.dead_addresses import first_living, is_unreachable

    ledger.catch_up()
    Link.objects.filter(code=code).update(job=job.id)
    link = Link.objects.get(code=code)
    if link.state == Link.State.PENDING:
        try:
            url, snapshot, dead = first_living([link.url, *link.alternatives], job.report)
            is_secret = QualityWarning.SECRET in snapshot.warnings
            if is_secret and not link.author:
                raise _secret_without_author()
        except Unavailable:
            raise
        except Refusal as refusal:
            reason = text_input.line(str(refusal)[:1000], 2000)
            end_pending(code, state=Link.State.FAILED, reason=reason, dead=is_unreachable(refusal))
        else:
            job.report(STEPS - 1, STEPS, _("Storing it in the archive"))
            with link_lock(code):
                if Link.objects.filter(code=code, state=Link.State.PENDING).exists():
                    result = write_snapshot(code, snapshot)
                    result["warnings"] = list(dict.fromkeys([*link.warnings, *snapshot.warnings]))
                    if is_secret and not link.holds_secret:
                        result["private"] = True
                    end_pending(code, state=Link.State.DONE, url=url, dead=dead, **result)
    link = reconciled(Link.objects.get(code=code))
    if link.state == Link.State.DONE:
        snapshot_taken.send(Link, link=link)
    return {"code": code, "state": link.state}


def _readings(order: SnapshotOrder) -> list[str]:
    """Return the order's readings that are addresses, or raise the first one's refusal if none is."""
    urls = []
    for text in (order.url, *order.alternatives[:MAX_ALTERNATIVES]):
        with suppress(Refusal):
            urls.append(snapshot_url(text))
    return list(dict.fromkeys(urls)) or [snapshot_url(order.url)]


def _secret_without_author() -> Refusal:
    return Refusal(
        _(
            "The address, or one that it led to, seems to hold a key or a password. "
            "Such a link is private, so it needs an author: name one with --user."
        )
    )
