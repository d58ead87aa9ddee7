"""Batches: many snapshots ordered together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.collect.fetch.address_guard import require_fetching
from ingest.exceptions import Refusal, Unavailable
from perma.links import text_input
from perma.links.lookup import links_of
from perma.links.reconcile import reconciled
from perma.models import Link, LinkBatch
from perma.snapshots.snapshot_jobs import SnapshotOrder, order_snapshot

MAX_ADDRESSES = 500


@dataclass(frozen=True, slots=True)
class BatchLine:
    url: str
    link: Link | None
    refusal: str
    """Why the address got no link."""

    @property
    def state(self) -> str:
        return self.link.state if self.link else Link.State.FAILED

    @property
    def error(self) -> str:
        return self.link.reason if self.link else self.refusal


def order_batch(addresses: Sequence[str], base: SnapshotOrder, name: str = "") -> LinkBatch:
    """Order each address with the settings of `base`. A refused address keeps its line, with the reason."""
    assert base.author
    if not addresses:
        raise Refusal(_("No web address was found."))
    if len(addresses) > MAX_ADDRESSES:
        message = _("A batch can have at most %(limit)d addresses, and this one has %(count)d.")
        raise Refusal(message % {"limit": MAX_ADDRESSES, "count": len(addresses)})
    require_fetching()
    batch = LinkBatch.objects.create(author=base.author, folder=base.folder, name=text_input.line(name[:200], 400))
    try:
        for address in addresses:
            line = {"url": text_input.line(address[:2000], 6000)}
            try:
                line["code"] = order_snapshot(replace(base, url=address), in_batch=True).code
            except Unavailable:
                raise
            except Refusal as refusal:
                line["error"] = text_input.line(str(refusal), 2000)
            batch.lines.append(line)
    finally:
        batch.save()
    return batch


def lines_of(batches: Sequence[LinkBatch], policy: Policy) -> dict[int, list[BatchLine]]:
    """Return the lines of each batch, by batch id."""
    codes = [line["code"] for batch in batches for line in batch.lines if "code" in line]
    links = {code: reconciled(link) for code, link in links_of(policy).in_bulk(codes).items()}
    gone = _("Its link has been deleted, or is no longer open to you.")
    return {
        batch.id: [BatchLine(line["url"], links.get(line.get("code")), line.get("error", gone)) for line in batch.lines]
        for batch in batches
    }
