"""Exchanges as WARC records."""

from contextlib import suppress

from ingest.collect.fetch.exchanges import Exchange, Headers
from ingest.warc.writer import WarcWriter

IP_ADDRESS = "WARC-IP-Address"
FINGERPRINT = "Hramba-TLS-Certificate"
"""The SHA-256 of the server's own certificate."""
CHAIN_WITH = "Hramba-TLS-Chain-With"
"""The id of the earlier capture that the same chain follows, since a file holds each chain once."""
FETCHED_ISSUERS = "Hramba-TLS-Fetched-Issuers"
"""How many certificates at the chain's end the server did not send."""
CHAIN_TYPE = "application/pem-certificate-chain"


def write_exchange(writer: WarcWriter, exchange: Exchange) -> str:
    """Write the response and its request, and return the response record's id."""
    request, time = exchange.request, exchange.time
    record_id = writer.response(
        request.url, time, exchange.status, as_sent(exchange.headers), exchange.body, truncated=exchange.truncated
    )
    writer.request(request.url, time, request.method, as_sent(request.headers), request.body, record_id)
    return record_id


def as_sent(headers: Headers) -> Headers:
    """Restore header values that were sent as UTF-8. They were read as Latin-1, and would be encoded twice."""
    sent = []
    for name, value in headers:
        with suppress(UnicodeError):
            value = value.encode("latin-1").decode()
        sent.append((name, value))
    return sent
