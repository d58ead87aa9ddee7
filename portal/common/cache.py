"""Figures that take a pass over much of the archive."""

import hashlib
import threading
from collections.abc import Callable
from typing import TypeVar

from django.core.cache import cache
from django.db.models import Max

from ingest.access import PUBLIC, Policy
from ingest.archive.models import Capture, LogEntry

CAPTURES_COUNTED_ANEW = 20_000
SECONDS_REMEMBERED = 600

_COUNTING = [threading.RLock() for _ in range(256)]
"""Readers who come at once wait for one count, and do not each start their own."""

Value = TypeVar("Value")


def cached(policy: Policy, name: str, count: Callable[[], Value]) -> Value:
    """A large archive's figures may lag behind an ingest, but never behind a rule or a logged removal."""
    if not Capture.objects.all()[CAPTURES_COUNTED_ANEW:].exists():
        return count()
    logged = LogEntry.objects.aggregate(last=Max("id"))["last"]
    user_id = policy.viewer.user_id
    # Those who have no private captures share their figures with the public.
    viewer = policy.viewer if user_id and Capture.objects.filter(owner_id=user_id).exists() else PUBLIC
    version = Policy(viewer, policy.today, policy.all_restrictions, policy.unpublished).version
    key = hashlib.sha256(f"{version} {logged} {name}".encode()).hexdigest()
    with _COUNTING[int(key[:2], 16)]:
        value: Value | None = cache.get(key)
        if value is None:
            cache.set(key, value := count(), SECONDS_REMEMBERED)
    return value
