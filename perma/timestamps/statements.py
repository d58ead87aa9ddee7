"""The texts whose digests are stamped. They are not stored but written anew, so their format can never change.

Each has a random salt, so that the digest, which other links' packages show, cannot confirm a guess of the text.
"""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from string import punctuation
from urllib.parse import quote


def link_statement(code: str, url: str, captured_at: datetime, payload_sha256: str, salt: str) -> bytes:
    return f"Hramba link, version 1\ncode: {code}\n{facts(url, captured_at, payload_sha256)}salt: {salt}\n".encode()


def facts(url: str, captured_at: datetime, payload_sha256: str) -> str:
    """Return the lines about the capture. The address is percent-encoded, so it cannot pose as another line."""
    time = captured_at.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="seconds")
    return f"url: {quote(url, safe=punctuation)}\ncaptured: {time}Z\nsha256: {payload_sha256}\n"


def head_statement(head: str, salt: str) -> bytes:
    return f"Hramba ledger, version 1\nhead: {head}\nsalt: {salt}\n".encode()


def digest_list(statements: Iterable[bytes]) -> bytes:
    """Return what the authority stamps. It is sorted, so a digest's place tells nothing."""
    return "".join(sorted(f"{sha256(statement)}\n" for statement in statements)).encode()


def new_salt() -> str:
    return secrets.token_hex(16)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
