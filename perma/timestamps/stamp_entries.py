"""Stamps as ledger entries. The tables of this app are only ever filled by reading the ledger."""

from datetime import datetime
from typing import Any

from django.conf import settings

from ingest.archive.ledger import State
from ingest.jobs.runner import enqueue_once
from perma.timestamps.models import LinkStamp, Stamp

FIELDS = ("authority", "token_sha256", "fingerprint", "head")


def is_switched_on() -> bool:
    return bool(settings.HRAMBA_TIMESTAMP_URL) and settings.HRAMBA_FETCH != "off"


def await_stamp(code: str, **_others: Any) -> None:
    """Receive `link_done`. The link waits even while there is no authority, so that it gains a stamp when there is."""
    if LinkStamp.objects.get_or_create(code=code)[1] and is_switched_on():
        enqueue_once("timestamp")


def apply_state(key: str, state: State | None, by: str) -> bool:
    """Index a stamp. A link keeps its earliest one, and waits again if that is given up as lost."""
    if state is None:
        Stamp.objects.filter(digest=key).delete()
        return True
    values = {name: state[name] for name in FIELDS} | {"time": datetime.fromisoformat(state["time"])}
    stamp, _is_new = Stamp.objects.update_or_create(digest=key, defaults=values)
    earlier = set(LinkStamp.objects.filter(code__in=state["links"], stamp__time__lte=stamp.time).values_list("code"))
    rows = [LinkStamp(code, key, salt) for code, salt in state["links"].items() if (code,) not in earlier]
    LinkStamp.objects.bulk_create(rows, update_conflicts=True, unique_fields=["code"], update_fields=["stamp", "salt"])
    return True
