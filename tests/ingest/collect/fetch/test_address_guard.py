"""The address rules alone. Nothing here opens a socket."""

from ipaddress import IPv6Address, ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.collect.fetch.address_guard import is_allowed

NOT_PUBLIC = """
0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.255.255.254 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.100
192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
:: ::1 ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1 2001:db8::1 2002:a00:1:: 3fff::1 fc00::1
fd00::1 fe80::1 fec0::1 ff02::1 ff0e::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused(address):
    assert not is_allowed(ip_address(address))


@pytest.mark.parametrize("address", ["193.2.1.1", "172.32.0.1", "100.128.0.1", "2001:1470::1", "64:ff9b::193.2.1.1"])
def test_a_public_address_is_allowed(address):
    assert is_allowed(ip_address(address))


def test_a_listed_network_opens_only_itself():
    listed = [ip_network("10.1.0.0/16")]
    assert is_allowed(ip_address("10.1.2.3"), listed)
    assert not is_allowed(ip_address("10.2.0.1"), listed)
    assert not is_allowed(ip_address("::1"), listed)


@given(st.ip_addresses(v=4))
def test_writing_an_address_as_ipv6_changes_nothing(address):
    assert {is_allowed(IPv6Address(f"{prefix}{address}")) for prefix in ("::ffff:", "64:ff9b::")} == {
        is_allowed(address)
    }
