"""The ledger's files: one a month, only ever appended to. A line is a checksum, a space and an entry as JSON.

The entries form a hash chain: each names under `previous` the SHA-256 of the entry before it. It names several where
two histories meet, and the first one names the lines of releases that had no chain. `ledger_chain` checks all this.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.storage import atomic_write, home
from ingest.exceptions import Unavailable

VERSION = 2
FOLDER = Path("archive/ledger")
TORN = b"\t\n"
"""Ends a line whose writer died in it. Such a line was never acted on, so it is no damage."""
LAST_WRITTEN = Path("ledger-head")
"""Holds the hash of the last entry written. It lies apart from the ledger, so that a lost end of that is noticed."""
CHAIN_ENTRY = {"kind": "chain", "key": "", "revision": 1, "by": "", "state": None}
"""An entry that changes nothing, and only carries the chain's own fields."""
HASHES_IN_AN_ENTRY = 1000

LedgerEntry = dict[str, Any]


def paths(root: Path | None = None) -> list[Path]:
    """Return the ledger files of the home, or of a backup."""
    return sorted(((root or home()) / FOLDER).glob("*.ledger"))


def append(entries: Iterable[LedgerEntry]) -> None:
    """Write entries, and return once they are on the disk. The caller holds the ledger's lock."""
    last = _last_chained(paths())
    previous = list(dict.fromkeys(filter(None, (last, last_written()))))
    _write(entries if last else chain(_entries_naming(ends()), entries), previous)


def join(hashes: Sequence[str]) -> None:
    """Make the chain cover some more lines. The caller holds the ledger's lock."""
    append(_entries_naming(hashes))


def head() -> str:
    """Return the hash that covers all lines, or nothing if there are none. The caller holds the ledger's lock."""
    if not _last_chained(paths()) and ends():
        append(())
    return _last_chained(paths())


def ends(root: Path | None = None) -> list[str]:
    """Return the hashes that cover a ledger: that of its last entry, or of every line if it has no chain yet."""
    if last := _last_chained(paths(root)):
        return [last]
    return [hash_of(line) for path in paths(root) for line in lines(path) if parse(line)]


def last_written() -> str:
    try:
        found = re.fullmatch(rb"([0-9a-f]{64})\n", (home() / LAST_WRITTEN).read_bytes())
    except FileNotFoundError:
        return ""
    return found[1].decode() if found else ""


def hash_of(line: bytes) -> str:
    """Return the SHA-256 of a line's JSON. The line's checksum is its beginning."""
    return hashlib.sha256(line.strip().partition(b" ")[2]).hexdigest()


def checksum(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest()[:16].encode()


def lines(path: Path, offset: int = 0) -> Iterator[bytes]:
    """Yield a file's finished lines."""
    with path.open("rb") as stream:
        stream.seek(offset)
        yield from (line for line in stream if line.endswith(b"\n"))


def starts_line(path: Path, offset: int) -> bool:
    """Tell whether a line begins at the offset. One that was remembered need not, after a merge with a backup."""
    with path.open("rb") as stream:
        stream.seek(max(0, offset - 1))
        return not offset or stream.read(1) == b"\n"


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


def lines_backwards(files: Sequence[Path]) -> Iterator[bytes]:
    """Yield the files' finished lines, the last first, reading no more than is asked for."""
    for path in reversed(files):
        with path.open("rb") as stream:
            start, rest = stream.seek(0, os.SEEK_END), b""
            while start:
                size = min(start, max(4096, len(rest)))
                start = stream.seek(start - size)
                found = BytesIO(stream.read(size) + rest).readlines()
                rest = found.pop(0) if start and found else b""
                yield from (line for line in reversed(found) if line.endswith(b"\n"))


def _last_chained(files: Sequence[Path]) -> str:
    return next((hash_of(line) for line in lines_backwards(files) if "previous" in (parse(line) or ())), "")


def _entries_naming(hashes: Sequence[str]) -> Iterator[LedgerEntry]:
    """Yield entries that name the hashes. Each repeats the last one of the entry before, so that all order is fixed."""
    for start in range(0, len(hashes), HASHES_IN_AN_ENTRY):
        yield CHAIN_ENTRY | {"previous": hashes[max(0, start - 1) : start + HASHES_IN_AN_ENTRY]}


def _write(entries: Iterable[LedgerEntry], previous: list[str]) -> None:
    now = timezone.now()
    # After a clock was set back, the newest file goes on, so that the files' order stays that of the chain.
    path = max([home() / FOLDER / f"{now:%Y-%m}.ledger", *paths()])
    if not path.exists():
        with atomic_write(path):
            pass
    with path.open("r+b") as stream:
        stream.seek(max(0, path.stat().st_size - 1))
        stream.write(b"" if stream.read(1) in (b"", b"\n") else TORN)
        for entry in entries:
            dated = {"version": VERSION, "at": now, **entry, "previous": [*previous, *entry.get("previous", ())]}
            text = json.dumps(dated, separators=(",", ":"), default=lambda time: time.isoformat()).encode()
            stream.write(line := b"%b %b\n" % (checksum(text), text))
            previous = [hash_of(line)]
        stream.flush()
        os.fsync(stream.fileno())
    if previous:
        _remember(previous[-1])


def _remember(hash: str) -> None:
    """Overwrite `LAST_WRITTEN` in place. After a crash or a failure it names an earlier entry, which does no harm."""
    with suppress(OSError), os.fdopen(os.open(home() / LAST_WRITTEN, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as stream:
        stream.write(f"{hash}\n".encode())
