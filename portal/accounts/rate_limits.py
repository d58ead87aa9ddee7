"""Rate limits for each client."""

import hashlib
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from portal.accounts.models import RateLimitUse
from portal.common.error_responses import RateLimitExceeded

VIA = " via "
"""It joins the client that an unknown proxy names to that proxy's own address."""
CLIENTS_BEHIND_A_PROXY = 20
"""Anyone can claim to be a proxy, so all the clients that one names get only this many times a limit."""


@dataclass(frozen=True, slots=True)
class RateLimit:
    """A limit on something costly or open to abuse. It is counted in the database, so it holds across servers."""

    name: str
    count: int
    per: timedelta

    @transaction.atomic
    def spend(self, client: str) -> None:
        """Count one use by `client`, or raise `RateLimitExceeded`."""
        now = timezone.now()
        RateLimitUse.objects.filter(expires_at__lte=now).delete()
        for name, count in _allowances(client, self.count):
            key = self._key(name)
            ends = RateLimitUse.objects.filter(key=key).order_by("-expires_at").values_list("expires_at", flat=True)
            for end in ends[count - 1 : count]:
                raise RateLimitExceeded((end - now).total_seconds())
            RateLimitUse.objects.create(key=key, expires_at=now + self.per)

    def refund(self, client: str) -> None:
        """Take back the client's last use."""
        for name, _count in _allowances(client, self.count):
            last = RateLimitUse.objects.filter(key=self._key(name)).order_by("-expires_at").values("id")[:1]
            RateLimitUse.objects.filter(id__in=last).delete()

    def _key(self, client: str) -> str:
        return hashlib.sha256(f"{self.name} {client}".encode(errors="replace")).hexdigest()[:32]


def client_key(request: HttpRequest) -> str:
    """Return the client's rate-limit key: the signed-in user, or else the network address."""
    return f"user {request.user.pk}" if request.user.is_authenticated else network_of(request)


def network_of(request: HttpRequest) -> str:
    """Return the client's network. Behind an unknown proxy on a private network, it is the one that the proxy names."""
    claimed, _via, address = request.META.get("REMOTE_ADDR", "").rpartition(VIA)
    with suppress(ValueError):
        if ip_address(claimed) and not ip_address(address).is_global:
            return f"{_network(claimed)}{VIA}{_network(address)}"
    return _network(address)


def _allowances(client: str, count: int) -> list[tuple[str, int]]:
    """Return what a use counts against: the client, and the unknown proxy that names it."""
    _claimed, via, proxy = client.rpartition(VIA)
    return [(client, count), (via + proxy, count * CLIENTS_BEHIND_A_PROXY)] if via else [(client, count)]


def _network(text: str) -> str:
    """Return an IPv4 address, or an IPv6 address's /64, since every subscriber has at least a /64."""
    try:
        address = ip_address(text)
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
            for name, count in _allowances(client, limit):
                self._counts[name] += 1
                if self._counts[name] > count:
                    raise RateLimitExceeded(60 - second)
