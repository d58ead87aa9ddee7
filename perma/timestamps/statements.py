"""The texts whose digests are stamped. They are not stored but written anew, so their format can never change.

Each has a random salt, so that the digest, which other links' packages show, cannot confirm a guess of the text.
"""

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from string import punctuation
from urllib.parse import quote

from ingest.archive.models import Capture
from perma.models import Link


def link_statement(link: Link, page: Capture, rendered: Capture | None, salt: str) -> bytes:
    stated = facts(page.routed_url, page.time, link.sha256, rendered.sha256 if rendered else "")
    return f"Hramba link, version 1\ncode: {link.code}\n{stated}salt: {salt}\n".encode()


def stamped_captures(links: Sequence[Link]) -> dict[str, tuple[Capture, Capture | None]]:
    """Return, by code, the page of each link that still has it, and a snapshot's rendered form.

    A page that scripts build is sent as an empty shell, so a stamp of that alone would prove none of its words.
    """
    found = Capture.objects.in_bulk([pk for link in links for pk in (link.capture_id, link.rendered_id)])
    return {
        link.code: (found[link.capture_id], found.get(link.rendered_id) if link.is_snapshot else None)
        for link in links
        if link.capture_id in found
    }


def facts(url: str, captured_at: datetime, payload_sha256: str, rendered_sha256: str) -> str:
    """Return the lines about the capture. The address is percent-encoded, so it cannot pose as another line."""
    time = captured_at.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="seconds")
    rendered = f"rendered: {rendered_sha256}\n" if rendered_sha256 else ""
    return f"url: {quote(url, safe=punctuation)}\ncaptured: {time}Z\nsha256: {payload_sha256}\n{rendered}"


def head_statement(head: str, salt: str) -> bytes:
    return f"Hramba ledger, version 1\nhead: {head}\nsalt: {salt}\n".encode()


def digest_list(statements: Iterable[bytes]) -> bytes:
    """Return what the authority stamps. It is sorted, so a digest's place tells nothing."""
    return "".join(sorted(f"{sha256(statement)}\n" for statement in statements)).encode()


def new_salt() -> str:
    return secrets.token_hex(16)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
