"""A cache for figures that are computed by scanning much of the archive."""

import hashlib
import threading
from collections.abc import Callable
from typing import TypeVar

from django.core.cache import cache
from django.db.models import Max

from ingest.access import PUBLIC, Policy
from ingest.archive.models import Capture, LogEntry

MAX_UNCACHED_CAPTURES = 20_000
CACHE_SECONDS = 600

_LOCKS = [threading.RLock() for _ in range(256)]
"""Concurrent requests for the same key wait for one computation."""

Value = TypeVar("Value")


def cached(policy: Policy, name: str, compute: Callable[[], Value]) -> Value:
    """Return `compute()`, cached in a large archive. Rules and logged removals invalidate the cache; ingests do not."""
    if not Capture.objects.all()[MAX_UNCACHED_CAPTURES:].exists():
        return compute()
    last_log_id = LogEntry.objects.aggregate(last=Max("id"))["last"]
    user_id = policy.viewer.user_id
    # Users without private captures share the public's cache entries.
    viewer = policy.viewer if user_id and Capture.objects.filter(owner_id=user_id).exists() else PUBLIC
    version = Policy(viewer, policy.today, policy.all_restrictions, policy.unpublished).version
    key = hashlib.sha256(f"{version} {last_log_id} {name}".encode()).hexdigest()
    with _LOCKS[int(key[:2], 16)]:
        value: Value | None = cache.get(key)
        if value is None:
            cache.set(key, value := compute(), CACHE_SECONDS)
    return value
