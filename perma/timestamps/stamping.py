"""Stamping the links that wait, and the ledger's head once a day. Making a link never waits for this."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from ingest.archive import ledger, ledger_files
from ingest.archive.ledger import EntryKind
from ingest.archive.models import Capture
from ingest.archive.storage import atomic_write, home
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from ingest.jobs.runner import RunningJob
from perma.links.reconcile import reconciled
from perma.models import Link
from perma.timestamps import statements
from perma.timestamps.models import AuthorityOutage, LinkStamp, Stamp
from perma.timestamps.stamp_entries import FIELDS, is_switched_on

logger = logging.getLogger(__name__)

LINKS_IN_A_STAMP = 250
"""Each of their packages carries a line for all of them."""
STAMPS_IN_A_RUN = 4
"""Older links are worked off over several runs, since authorities limit the rate of requests."""
DAY = timedelta(days=1)


def stamp_job(job: RunningJob) -> dict[str, int]:
    with ledger.locked():
        ledger_files.head()  # This chains an earlier release's lines, with or without an authority.
    return stamp_due()


def stamp_due(*, most: int = STAMPS_IN_A_RUN) -> dict[str, int]:
    """Get the stamps that are due, and count them and their links. A failure is recorded for `doctor`, not raised."""
    counts = {"stamps": 0, "links": 0}
    if not is_switched_on():
        return counts
    with lock("timestamps"):
        ledger.catch_up()
        _settle_new_links()
        while counts["stamps"] < most:
            links = list(waiting_links().order_by("-created_at")[:LINKS_IN_A_STAMP])
            if not (links or _is_head_due()) or not _stamp(links):
                break
            counts["stamps"] += 1
            counts["links"] += len(links)
    return counts


def waiting_links() -> QuerySet[Link]:
    """Return the links without a stamp. One that was deleted or purged has no page left to make a statement of."""
    page = Capture.objects.filter(id=OuterRef("capture_id"))
    return _unstamped().filter(Exists(page)).exclude(state=Link.State.DELETED)


def _unstamped() -> QuerySet[Link]:
    return Link.objects.filter(code__in=Subquery(LinkStamp.objects.filter(stamp=None).values("code")))


def _settle_new_links() -> None:
    """Wait for the snapshots that are being ingested, and take deleted links out of the queue."""
    for link in _unstamped().filter(settled=False).order_by("-created_at")[:LINKS_IN_A_STAMP]:
        with suppress(Refusal):  # Reconciliation reports it.
            reconciled(link)
    if deleted := list(_unstamped().filter(state=Link.State.DELETED).values_list("code", flat=True)[:LINKS_IN_A_STAMP]):
        LinkStamp.objects.filter(code__in=deleted).delete()


def _is_head_due() -> bool:
    """Tell whether a day has passed. After a failure it is always due, so that the outage is seen to end."""
    now = timezone.now()
    return not Stamp.objects.filter(time__range=(now - DAY, now + DAY)).exists() or AuthorityOutage.objects.exists()


def _stamp(links: list[Link]) -> bool:
    """Get and keep one stamp over the links and the ledger's head, and tell whether the authority gave it."""
    from perma.timestamps import authority  # It is slow to import, and most runs have nothing to stamp.

    with ledger.locked():
        head, head_salt = ledger_files.head(), statements.new_salt()
    if not head:
        return False
    pages = statements.stamped_captures(links)
    salts, texts = {}, [statements.head_statement(head, head_salt)]
    for link in links:
        if link.code in pages:
            salts[link.code] = statements.new_salt()
            texts.append(statements.link_statement(link, *pages[link.code], salts[link.code]))
    digests = statements.digest_list(texts)
    try:
        response, token = authority.stamp(digests)
    except authority.AuthorityFailed as failure:
        values = {"cause": failure.cause, "detail": failure.detail}
        outage, is_new = AuthorityOutage.objects.update_or_create(id=1, defaults=values)
        if is_new:
            logger.warning("Time stamps are delayed. %s", outage.message)
        return False
    stamp = Stamp(
        digest=statements.sha256(digests),
        authority=token.authority,
        token_sha256=statements.sha256(response),
        fingerprint=token.fingerprint,
        head=head,
    )
    for path, content in ((stamp.list_path, digests), (stamp.token_path, response)):
        with atomic_write(home() / path) as stream:
            stream.write(content)
    state = {name: getattr(stamp, name) for name in FIELDS}
    state |= {"time": token.time.isoformat(), "head_salt": head_salt, "links": salts}
    with ledger.locked():
        ledger.write(EntryKind.TIMESTAMP, {stamp.digest: state})
    AuthorityOutage.objects.all().delete()
    return True
