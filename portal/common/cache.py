"""A cache for figures that take long to compute, such as a site's related sites."""

import hashlib
import threading
from collections.abc import Callable
from typing import TypeVar

from django.core.cache import cache
from django.db.models import Max, QuerySet

from ingest.access import PUBLIC, Policy
from ingest.archive.models import Capture, LogEntry
from ingest.summaries.totals import captures_by_type

MAX_UNCACHED_CAPTURES = 20_000
CACHE_SECONDS = 600

_LOCKS = [threading.RLock() for _ in range(256)]
"""Concurrent requests for the same key wait for one computation."""

Value = TypeVar("Value")


def cached(policy: Policy, name: str, compute: Callable[[], Value]) -> Value:
    """Return `compute()`, cached in a large archive. Rules and logged removals invalidate the cache; ingests do not."""
    if sum(captures_by_type().values()) <= MAX_UNCACHED_CAPTURES:
        return compute()
    key = cache_key(policy, name, Capture.objects.all())
    with _LOCKS[int(key[-2:], 16)]:
        value: Value | None = cache.get(key)
        if value is None:
            cache.set(key, value := compute(), CACHE_SECONDS)
    return value


def cache_key(policy: Policy, name: str, captures: QuerySet[Capture]) -> str:
    """Name what a viewer gets from these captures. Users who own none of them share the public's names."""
    user_id = policy.viewer.user_id
    viewer = policy.viewer if user_id and captures.filter(owner_id=user_id).exists() else PUBLIC
    version = Policy(viewer, policy.today, policy.all_restrictions, policy.unpublished).version
    return key_prefix() + hashlib.sha256(f"{version} {name}".encode()).hexdigest()


def key_prefix() -> str:
    """Return what all valid keys begin with. Any entry in the audit log, such as a removal's, changes it."""
    return f"{LogEntry.objects.aggregate(last=Max('id'))['last']}-"
