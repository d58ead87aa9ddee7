"""What an archive file says of the server that answered a capture: its IP address and its TLS certificates."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from ingest.archive.models import INDEXED_RECORD_ID, RECORD_ID_START, Capture
from ingest.archive.volumes import open_volume
from ingest.collect.fetch.warc_records import CHAIN_TYPE, CHAIN_WITH, FETCHED_ISSUERS, FINGERPRINT, IP_ADDRESS
from ingest.warc.http_codings import first_bytes
from ingest.warc.records import WarcRecord

MAX_CHAIN_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class RecordedServer:
    """A server as it was recorded. What is not known is empty."""

    address: str = ""
    fingerprint: str = ""
    """The SHA-256 of the server's own certificate, in hex. It is still known after a purge has taken the chain."""
    certificates: tuple[x509.Certificate, ...] = ()
    """The chain, the server's own certificate first."""
    fetched_issuers: int = 0
    """How many certificates at the chain's end the server omitted, so that they were fetched."""

    @property
    def pem(self) -> bytes:
        return b"".join(certificate.public_bytes(Encoding.PEM) for certificate in self.certificates)


def recorded_server(capture: Capture) -> RecordedServer:
    """Read a capture's server from its archive file, whichever crawler wrote that. Raises `DamagedData`.

    A revisit gives the server of its own visit, and a rendered form that of the response it was made from.
    """
    if capture.is_rendered and capture.refers_to:
        response = _capture_of_record(capture.refers_to["record_id"])
        return recorded_server(response) if response else RecordedServer()
    with open_volume(capture.volume) as extent:
        headers = WarcRecord(extent, capture.offset).headers
    address, fingerprint = _address(headers.get(IP_ADDRESS)), headers.get(FINGERPRINT).removeprefix("sha256:")
    holder = _capture_of_record(headers.get(CHAIN_WITH)) if headers.get(CHAIN_WITH) else capture
    if fingerprint and holder:
        certificates, fetched = _chain_after(holder)
        if certificates and hashlib.sha256(certificates[0].public_bytes(Encoding.DER)).hexdigest() == fingerprint:
            return RecordedServer(address, fingerprint, certificates, fetched)
    return RecordedServer(address, fingerprint)


def _address(text: str) -> str:
    """Return an IP address in its usual form. Crawlers write `0.0.0.0` or `-` for one that they do not know."""
    with suppress(ValueError):
        address = ip_address(text.strip("[]"))
        return "" if address.is_unspecified else str(address)
    return ""


def _capture_of_record(record_id: str) -> Capture | None:
    sent = Capture.objects.exclude(record_type=Capture.RecordType.RESOURCE).select_related("volume__file")
    return sent.alias(start=RECORD_ID_START).filter(start=record_id[:INDEXED_RECORD_ID], record_id=record_id).first()


def _chain_after(capture: Capture) -> tuple[tuple[x509.Certificate, ...], int]:
    """Read the chain that follows a capture's record, or its request's, with the number of fetched issuers."""
    with open_volume(capture.volume, sized=True) as extent:
        offset = capture.offset + capture.length
        while offset < extent.size:
            record = WarcRecord(extent, offset)
            if record.headers.get("WARC-Concurrent-To") != capture.record_id:
                break
            if record.headers.get("Content-Type") == CHAIN_TYPE:
                with suppress(ValueError):
                    certificates = x509.load_pem_x509_certificates(first_bytes(record.chunks(), MAX_CHAIN_BYTES))
                    return tuple(certificates), int(record.headers.get(FETCHED_ISSUERS) or 0)
            if record.gzipped:
                record.finish()
                offset += record.finish_member()
            else:
                offset += record.finish()[0] + len(b"\r\n\r\n")
    return (), 0
