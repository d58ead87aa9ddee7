"""Rate limits for each client."""

import hashlib
import threading
import time
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from portal.accounts.models import RateLimitUse
from portal.common.error_responses import RateLimitExceeded


@dataclass(frozen=True, slots=True)
class RateLimit:
    """A limit on something costly or open to abuse. It is counted in the database, so it holds across servers."""

    name: str
    count: int
    per: timedelta

    @transaction.atomic
    def spend(self, client: str) -> None:
        """Count one use by `client`, or raise `RateLimitExceeded`."""
        now, key = timezone.now(), self._key(client)
        RateLimitUse.objects.filter(expires_at__lte=now).delete()
        ends = RateLimitUse.objects.filter(key=key).order_by("-expires_at").values_list("expires_at", flat=True)
        for end in ends[self.count - 1 : self.count]:
            raise RateLimitExceeded((end - now).total_seconds())
        RateLimitUse.objects.create(key=key, expires_at=now + self.per)

    def refund(self, client: str) -> None:
        """Take back the client's last use."""
        last = RateLimitUse.objects.filter(key=self._key(client)).order_by("-expires_at").values("id")[:1]
        RateLimitUse.objects.filter(id__in=last).delete()

    def _key(self, client: str) -> str:
        return hashlib.sha256(f"{self.name} {client}".encode(errors="replace")).hexdigest()[:32]


def client_key(request: HttpRequest) -> str:
    """Return the client's rate-limit key: the signed-in user, or else the network address."""
    return f"user {request.user.pk}" if request.user.is_authenticated else network_of(request)


def network_of(request: HttpRequest) -> str:
    """Return the client's IPv4 address, or its IPv6 /64, since every subscriber has at least a /64."""
    try:
        address = ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    if address.is_loopback:
        return "loopback"
    return str(ip_network((int(address), 64), strict=False) if address.version == 6 else address)


class RequestCounter:
    """The limit on all requests. It is counted in each process's memory, so that reading writes nothing."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._minute = 0
        self._counts: Counter[str] = Counter()

    def count(self, request: HttpRequest) -> None:
        client, limit = network_of(request), settings.HRAMBA_REQUESTS_PER_MINUTE
        if client == "loopback" or not limit:
            return
        minute, second = divmod(int(time.monotonic()), 60)
        with self._lock:
            if minute != self._minute:
                self._minute, self._counts = minute, Counter()
            self._counts[client] += 1
            if self._counts[client] > limit:
                raise RateLimitExceeded(60 - second)
