"""Orders to take records out of the archive for good.

The order is written beside the archive files first, and every step after it can be done again. So a purge that was
cut off is finished at the next start, and restoring an older database brings nothing back.
"""

import json
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive import storage
from ingest.archive.audit_log import log
from ingest.archive.documents import drop_if_uncaptured
from ingest.archive.models import Capture, Tombstone
from ingest.bulk import batched, insert_rows
from ingest.characters import storable
from ingest.exceptions import Refusal
from ingest.pipeline.revisits import release_revisits, resolve_revisits
from ingest.preservation.purge_plans import PurgePlan
from ingest.warc.urls import KEY_LENGTH, url_key

ORDER_VERSION = 1
MAX_REASON = 2000

Order = dict[str, Any]


def _checked_reason(text: str) -> str:
    reason = storable(text).strip()
    if not 0 < len(reason) <= MAX_REASON:
        raise Refusal(_("A purge needs a reason, of at most %(limit)d characters.") % {"limit": MAX_REASON})
    return reason


def order_purge(plan: PurgePlan, reason: str, *, by: str = "") -> None:
    """From here on there is no way back. The captures are gone at once; `finish_purges` replaces their files."""
    now = timezone.now()
    order = {
        "version": ORDER_VERSION,
        "at": now.isoformat(),
        "by": by,
        "reason": _checked_reason(reason),
        "captures": [{"id": one.id, "url": one.url, "time": one.time.isoformat()} for one in plan.captures],
        "files": {file.sha256: places for file, places in plan.places.items()},
    }
    with storage.written_whole(_orders_folder() / f"{now:%Y%m%d%H%M%S%f}-{uuid4().hex[:8]}.json") as stream:
        stream.write(json.dumps(order, ensure_ascii=False, indent=1).encode())
    bury(order)


def stored_orders() -> list[Order]:
    return [json.loads(path.read_bytes()) for path in sorted(_orders_folder().glob("*.json"))]


def bury(order: Order) -> None:
    ids = [one["id"] for one in order["captures"]]
    if Tombstone.objects.filter(id__in=ids).count() == len(ids):
        return
    shared = (order["reason"], list(order["files"]), datetime.fromisoformat(order["at"]))
    tombstones = [
        (one["id"], one["url"], url_key(one["url"])[:KEY_LENGTH], datetime.fromisoformat(one["time"]), *shared)
        for one in order["captures"]
    ]
    with transaction.atomic():
        insert_rows(Tombstone, ("id", "url", "key", "time", "reason", "former_files", "made_at"), tombstones)
        captures = Capture.objects.filter(id__in=ids)
        documents = list(filter(None, captures.values_list("document_id", flat=True)))
        released = release_revisits(Capture.objects.filter(original__in=ids))
        captures.delete()
        drop_if_uncaptured(documents, interactive=True)
        log("captures purged", by=order["by"], captures=ids, reason=order["reason"])
    for part in batched(released):
        resolve_revisits(Capture.objects.filter(id__in=part), interactive=True)


def _orders_folder() -> Path:
    return storage.home() / "archive" / "purges"
