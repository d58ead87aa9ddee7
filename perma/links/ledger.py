"""The ledger: an append-only log of every change to a link, written to disk before the change is shown.

There is one file a month and one entry a line: a checksum, a space and JSON. The database is updated only by reading
entries back, so recovery after a crash or a restore runs the same code as every new link.
"""

import hashlib
import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access.viewers import recovered_account
from ingest.archive.storage import atomic_write, home
from ingest.exceptions import Unavailable
from ingest.jobs.health import HealthCheck
from ingest.jobs.locks import lock
from perma.links.folders import top_folder
from perma.models import FrozenCapture, LedgerPosition, Link

logger = logging.getLogger(__name__)

VERSION = 1
FIELDS = (
    "url", "state", "method", "private", "title", "description", "capture_id", "rendered_id", "captured_at", "sha256",
    "warnings", "reason", "legal", "created_at",
)  # fmt: skip
BATCH_SIZE = 200


@contextmanager
def locked() -> Iterator[None]:
    """Take the ledger's write lock and bring the database up to date. Never call this inside a transaction."""
    with lock("ledger"):
        _apply_unread()
        yield


def write(code: str, **changes: Any) -> Link:
    """Set some of `FIELDS`, `author` or the frozen `captures`, and return the updated link. Call inside `locked`."""
    captures = changes.pop("captures", None)
    link = Link.objects.filter(code=code).select_related("author").first() or Link(code=code)
    for name, value in changes.items():
        setattr(link, name, value)
    link.revision += 1
    _append(link, captures)
    _apply_unread()
    return Link.objects.get(code=code)


def catch_up() -> None:
    """Apply the entries that the database has not seen. With none, this costs one query."""
    if _unread_files():
        with lock("ledger"):
            _apply_unread()


def check() -> HealthCheck:
    """Report the ledger's damaged lines."""
    damaged = [
        f"{path.name}:{number}"
        for path in _files()
        for number, line in enumerate(_lines(path), 1)
        if line.strip() and not line.endswith(b"\t\n") and _parse_line(line) is None
    ]
    if damaged:
        message = _("Damaged lines: %(places)s. Copy those files from a backup, and run “hramba reconcile”.")
        return HealthCheck(_("Ledger"), False, message % {"places": ", ".join(damaged[:10])})
    return HealthCheck(_("Ledger"), True, _("Every line matches its checksum."))


def _folder() -> Path:
    return home() / "archive" / "ledger"


def _files() -> list[Path]:
    return sorted(_folder().glob("*.ledger"))


def _append(link: Link, captures: list[str] | None) -> None:
    now = timezone.now()
    values = {name: getattr(link, name) for name in FIELDS} | {"author": link.author and link.author.get_username()}
    entry = {"version": VERSION, "at": now, "code": link.code, "revision": link.revision, "link": values}
    if captures is not None:
        entry["captures"] = captures
    text = json.dumps(entry, separators=(",", ":"), default=lambda time: time.isoformat()).encode()
    path = _folder() / f"{now:%Y-%m}.ledger"
    if not path.exists():
        with atomic_write(path):
            pass
    with path.open("r+b") as stream:
        stream.seek(max(0, path.stat().st_size - 1))
        # If a writer died in mid-line, a tab marks that line as unfinished (so never shown), not damaged.
        after_torn = b"" if stream.read(1) in (b"", b"\n") else b"\t\n"
        stream.write(b"%b%b %b\n" % (after_torn, _checksum(text), text))
        stream.flush()
        os.fsync(stream.fileno())


def _checksum(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest()[:16].encode()


def _parse_line(line: bytes) -> dict[str, Any] | None:
    checksum, _space, text = line.strip().partition(b" ")
    if checksum != _checksum(text) or line.endswith(b"\t\n"):
        return None
    entry: dict[str, Any] = json.loads(text)
    if entry["version"] > VERSION:
        raise Unavailable(_("The ledger was written by a newer version of Hramba. Install that version."))
    return entry


def _lines(path: Path, offset: int = 0) -> Iterator[bytes]:
    with path.open("rb") as stream:
        stream.seek(offset)
        yield from (line for line in stream if line.endswith(b"\n"))


def revisions() -> dict[str, int]:
    """Return the newest revision of each link that could be restored from the ledger alone."""
    newest: dict[str, int] = {}
    frozen = set()
    for entry in filter(None, (_parse_line(line) for path in _files() for line in _lines(path))):
        if entry.get("captures"):
            frozen.add(entry["code"])
        if entry["code"] in frozen or not entry["link"]["capture_id"]:
            newest[entry["code"]] = max(entry["revision"], newest.get(entry["code"], 0))
    return newest


def _unread_files() -> list[tuple[Path, int]]:
    seen = dict(LedgerPosition.objects.values_list("name", "offset"))
    files = [(path, seen.get(path.name, 0), path.stat().st_size) for path in _files()]
    # A file that has shrunk came from a backup. Reading it all again does no harm.
    return [(path, offset if offset < size else 0) for path, offset, size in files if offset != size]


def _apply_unread() -> None:
    for path, offset in _unread_files():
        lines = _lines(path, offset)
        while True:
            batch = list(islice(lines, BATCH_SIZE))
            with transaction.atomic():
                for line in batch:
                    if entry := _parse_line(line):
                        _apply(entry)
                    elif not line.endswith(b"\t\n"):
                        logger.warning("The ledger file %s has a damaged line at offset %d.", path.name, offset)
                    offset += len(line)
                LedgerPosition.objects.update_or_create(name=path.name, defaults={"offset": offset})
            if len(batch) < BATCH_SIZE:
                break


def _apply(entry: dict[str, Any]) -> None:
    code, values = entry["code"], entry["link"]
    revision = Link.objects.filter(code=code).values_list("revision", flat=True).first()
    changes = {name: values[name] for name in FIELDS} | {"revision": entry["revision"], "settled": False}
    if revision is None:
        author = recovered_account(values["author"]) if values["author"] else None
        Link.objects.create(code=code, author=author, folder=top_folder(author) if author else None, **changes)
    elif revision < entry["revision"]:
        Link.objects.filter(code=code).update(**changes)
    if entry.get("captures") and not FrozenCapture.objects.filter(link=code).exists():
        FrozenCapture.objects.bulk_create([FrozenCapture(link_id=code, capture_id=pk) for pk in entry["captures"]])
