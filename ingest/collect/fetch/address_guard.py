"""The guard against requests to private networks (SSRF). Every outgoing request is checked here."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.collect.fetch.exceptions import FailureCause, FetchFailed

Address = IPv4Address | IPv6Address

GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")
# Some releases of Python call these global. The last two tunnel to an IPv4 address of the sender's choice.
SPECIAL = [ip_network(text) for text in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "2001::/23", "2002::/16")]


def is_allowed(address: Address, listed: Iterable[IPv4Network | IPv6Network] = ()) -> bool:
    """Return whether the address is public, or in one of the listed networks."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in NAT64):
        address = IPv4Address(address.packed[-4:])
    if any(address in network for network in listed):
        return True
    if isinstance(address, IPv6Address) and address not in GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in network for network in SPECIAL)


def require_fetching() -> None:
    if settings.HRAMBA_FETCH == "off":
        raise FetchFailed(_("Fetching from the web is switched off in this archive."), FailureCause.SWITCHED_OFF)


def checked_addresses(host: str) -> list[str]:
    """Resolve a host to its allowed addresses. Connect to one of them, never to the name, whose DNS may change.

    The list is empty only behind an outbound proxy, where outside names often resolve at the proxy alone.
    """
    require_fetching()
    found = _resolved(host.strip("[]").rstrip(".").lower())
    if not found:
        if settings.HRAMBA_FETCH_PROXY:
            return []
        raise FetchFailed(_("The name %(host)s was not found.") % {"host": host[:255]}, FailureCause.NAME_NOT_FOUND)
    allowed = [str(address) for address in found if is_allowed(address, settings.HRAMBA_FETCH_ALLOW)]
    if not allowed:
        message = _("%(host)s is not a public address, so the archive may not fetch from it.")
        raise FetchFailed(message % {"host": host}, FailureCause.NOT_PUBLIC)
    return allowed


def outbound_proxy() -> SplitResult:
    with suppress(ValueError):
        proxy = urlsplit("//" + settings.HRAMBA_FETCH_PROXY.removeprefix("http://"))
        if proxy.hostname and proxy.port != 0 and proxy.path in ("", "/"):
            return SplitResult(*proxy)
    message = _("HRAMBA_FETCH_PROXY must be an address such as http://proxy.example:3128.")
    raise FetchFailed(message, FailureCause.OUTAGE)


def _resolved(host: str) -> list[Address]:
    if host == "localhost" or host.endswith(".localhost"):
        return [ip_address("127.0.0.1"), ip_address("::1")]
    with suppress(ValueError):
        return [ip_address(host)]
    with suppress(OSError, ValueError):
        return [ip_address(socket.inet_aton(host))]  # 127.1, 0x7f000001 and 2130706433 are addresses too.
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None) == socket.EAI_AGAIN and not settings.HRAMBA_FETCH_PROXY:
            message = _("No name server answered for %(host)s. Try again later.") % {"host": host[:255]}
            raise FetchFailed(message, FailureCause.OUTAGE) from None
        return []
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
