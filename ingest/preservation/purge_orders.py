"""Purge orders, which take records out of the archive for good.

The order is written to the ledger first, and every later step is idempotent. So an interrupted purge is finished at
the next start, and restoring an older database brings nothing back.
"""

from datetime import datetime
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive import ledger
from ingest.archive.audit_log import log
from ingest.archive.documents import delete_orphans
from ingest.archive.ledger import EntryKind
from ingest.archive.models import Capture, Document, Tombstone
from ingest.bulk import batched, insert_rows
from ingest.characters import storable
from ingest.exceptions import Refusal
from ingest.pipeline.revisits import release_revisits, resolve_revisits
from ingest.preservation.purge_plans import PurgePlan
from ingest.preservation.signals import captures_purged
from ingest.summaries.totals import recounting_captures
from ingest.warc.urls import KEY_LENGTH, url_key

MAX_REASON = 2000

PurgeOrder = dict[str, Any]


def order_purge(plan: PurgePlan, reason: str, *, by: str = "") -> None:
    """Store the order and delete the captures, irreversibly. `finish_purges` then replaces their files."""
    reason = storable(reason).strip()
    if not 0 < len(reason) <= MAX_REASON:
        raise Refusal(_("A purge needs a reason, of at most %(limit)d characters.") % {"limit": MAX_REASON})
    now = timezone.now()
    captures = [{"id": capture.id, "url": capture.url, "time": capture.time.isoformat()} for capture in plan.captures]
    files = {file.sha256: places for file, places in plan.places.items()}
    order = {"at": now.isoformat(), "by": by, "reason": reason, "captures": captures, "files": files}
    with ledger.locked():
        ledger.write(EntryKind.PURGE, {f"{now:%Y%m%d%H%M%S%f}-{uuid4().hex[:8]}": order}, by=by)
    replace_with_tombstones(order)


def unfinished_orders() -> dict[str, PurgeOrder]:
    """Return the orders whose files are yet to be replaced, by their keys in the ledger."""
    return {row.key: row.state for row in ledger.unsettled(EntryKind.PURGE) if row.state}


def replace_with_tombstones(order: PurgeOrder) -> None:
    ids = [capture["id"] for capture in order["captures"]]
    if Tombstone.objects.filter(id__in=ids).count() == len(ids):
        return
    shared = (order["reason"], list(order["files"]), datetime.fromisoformat(order["at"]))
    tombstones = []
    for capture in order["captures"]:
        key, time = url_key(capture["url"])[:KEY_LENGTH], datetime.fromisoformat(capture["time"])
        tombstones.append((capture["id"], capture["url"], key, time, *shared))
    with transaction.atomic():
        insert_rows(Tombstone, ("id", "url", "key", "time", "reason", "former_files", "made_at"), tombstones)
        captures = Capture.objects.filter(id__in=ids)
        documents = list(filter(None, captures.values_list("document_id", flat=True)))
        revisits = Capture.objects.filter(original__in=ids)
        others = Capture.objects.filter(document=OuterRef("pk")).exclude(id__in=ids).exclude(original__in=ids)
        touched = Document.objects.filter(Q(id__in=documents) | Q(id__in=revisits.values("document")))
        resource_ids = sorted(set(touched.values_list("resource_id", flat=True)))
        captures_purged.send(
            None, capture_ids=ids, resource_ids=resource_ids, documents=list(touched.filter(~Exists(others)))
        )
        released = release_revisits(revisits)
        with recounting_captures(ids):
            captures.delete()
        delete_orphans(documents, interactive=True)
        log("captures purged", by=order["by"], captures=ids, reason=order["reason"])
    for batch in batched(released):
        resolve_revisits(Capture.objects.filter(id__in=batch), interactive=True)
