"""The ledger's files: one a month, only ever appended to. A line is a checksum, a space and an entry as JSON."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.storage import atomic_write, home
from ingest.exceptions import Unavailable
from ingest.jobs.health import HealthCheck

VERSION = 2
FOLDER = Path("archive/ledger")
TORN = b"\t\n"
"""Ends a line whose writer died in it. Such a line was never acted on, so it is no damage."""

LedgerEntry = dict[str, Any]


def paths() -> list[Path]:
    return sorted((home() / FOLDER).glob("*.ledger"))


def append(entries: Iterable[LedgerEntry]) -> None:
    """Write entries, and return once they are on the disk. The caller holds the ledger's lock."""
    now = timezone.now()
    path = home() / FOLDER / f"{now:%Y-%m}.ledger"
    if not path.exists():
        with atomic_write(path):
            pass
    with path.open("r+b") as stream:
        stream.seek(max(0, path.stat().st_size - 1))
        stream.write(b"" if stream.read(1) in (b"", b"\n") else TORN)
        for entry in entries:
            stamped = {"version": VERSION, "at": now, **entry}
            text = json.dumps(stamped, separators=(",", ":"), default=lambda time: time.isoformat()).encode()
            stream.write(b"%b %b\n" % (checksum(text), text))
        stream.flush()
        os.fsync(stream.fileno())


def checksum(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest()[:16].encode()


def lines(path: Path, offset: int = 0) -> Iterator[bytes]:
    """Yield a file's finished lines."""
    with path.open("rb") as stream:
        stream.seek(offset)
        yield from (line for line in stream if line.endswith(b"\n"))


def parse(line: bytes) -> LedgerEntry | None:
    """Return a line's entry, or None if the line is torn or damaged."""
    stated, _space, text = line.strip().partition(b" ")
    if stated != checksum(text) or line.endswith(TORN):
        return None
    entry: LedgerEntry = json.loads(text)
    if entry["version"] > VERSION:
        raise Unavailable(_("The ledger was written by a newer version of Hramba. Install that version."))
    return entry


def is_damaged(line: bytes) -> bool:
    return bool(line.strip()) and not line.endswith(TORN) and parse(line) is None


def entries() -> Iterator[LedgerEntry]:
    """Yield every sound entry."""
    return filter(None, (parse(line) for path in paths() for line in lines(path)))


def check() -> HealthCheck:
    """Report the ledger's damaged lines."""
    damaged = [f"{path.name}:{at}" for path in paths() for at, line in enumerate(lines(path), 1) if is_damaged(line)]
    if damaged:
        message = _("Damaged lines: %(places)s. Copy those files from a backup, and run “hramba reconcile”.")
        return HealthCheck(_("Ledger"), False, message % {"places": ", ".join(damaged[:10])})
    return HealthCheck(_("Ledger"), True, _("Every line matches its checksum."))
