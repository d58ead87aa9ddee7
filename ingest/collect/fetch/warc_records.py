"""Exchanges as WARC records, with the address and the TLS certificates of the server that answered."""

import hashlib
import ssl
from collections.abc import Mapping
from datetime import datetime
from typing import IO

from ingest.collect.fetch.exchanges import Exchange
from ingest.warc.urls import host_of
from ingest.warc.writer import HeaderLines, WarcWriter

IP_ADDRESS = "WARC-IP-Address"
FINGERPRINT = "Hramba-TLS-Certificate"
"""The SHA-256 of the server's own certificate."""
CHAIN_WITH = "Hramba-TLS-Chain-With"
"""The id of the earlier capture that the same chain follows, since a file holds a host's chain once."""
FETCHED_ISSUERS = "Hramba-TLS-Fetched-Issuers"
"""How many certificates at the chain's end the server did not send."""
CHAIN_TYPE = "application/pem-certificate-chain"

HostChain = tuple[str, tuple[bytes, ...], tuple[bytes, ...]]


class ExchangeWriter(WarcWriter):
    """A WARC file of exchanges. Each method returns the id of the capture's record."""

    def __init__(self, stream: IO[bytes], info: Mapping[str, str] | None = None) -> None:
        super().__init__(stream, info)
        self._chain_holders: dict[HostChain, str] = {}

    def exchange(self, exchange: Exchange, fields: Mapping[str, str] | None = None) -> str:
        """Write a response with any further WARC `fields`, then its request, then its chain if that is new."""
        request, time, extra = exchange.request, exchange.time, {**self._server_fields(exchange), **(fields or {})}
        headers, body = _as_sent(exchange.headers), exchange.body
        record_id = self.response(
            request.url, time, exchange.status, headers, body, truncated=exchange.truncated, extra=extra
        )
        self.request(request.url, time, request.method, _as_sent(request.headers), request.body, record_id)
        self._write_new_chain(exchange, record_id)
        return record_id

    def unchanged_exchange(self, exchange: Exchange, digest: str, original_time: datetime) -> str:
        """Write an exchange as a revisit of the capture that has this digest and time."""
        url, headers, extra = exchange.request.url, _as_sent(exchange.headers), self._server_fields(exchange)
        record_id = self.revisit(url, exchange.time, exchange.status, headers, digest, original_time, extra=extra)
        self._write_new_chain(exchange, record_id)
        return record_id

    def _server_fields(self, exchange: Exchange) -> dict[str, str]:
        fields = {IP_ADDRESS: exchange.address, CHAIN_WITH: self._chain_holders.get(_host_chain(exchange), "")}
        if exchange.certificates:
            fields[FINGERPRINT] = f"sha256:{hashlib.sha256(exchange.certificates[0]).hexdigest()}"
        return {name: value for name, value in fields.items() if value}

    def _write_new_chain(self, exchange: Exchange, record_id: str) -> None:
        if exchange.certificates and _host_chain(exchange) not in self._chain_holders:
            pem = "".join(map(ssl.DER_cert_to_PEM_cert, exchange.certificates + exchange.fetched_issuers))
            fields = {"WARC-Concurrent-To": record_id, FETCHED_ISSUERS: str(len(exchange.fetched_issuers))}
            self.record("metadata", exchange.request.url, exchange.time, CHAIN_TYPE, pem.encode(), fields)
            self._chain_holders[_host_chain(exchange)] = record_id


def _host_chain(exchange: Exchange) -> HostChain:
    """The host is in the key so that a purge of one site leaves the chain of another that shares it."""
    return host_of(exchange.request.url), exchange.certificates, exchange.fetched_issuers


def _as_sent(headers: HeaderLines) -> HeaderLines:
    """Return headers that were read as Latin-1 in the form that the writer turns back into the same bytes."""
    return [(name, value.encode("latin-1").decode(errors="surrogateescape")) for name, value in headers]
