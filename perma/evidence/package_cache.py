"""Built downloads, kept so that a viewer's many range requests build a package once.

A file is named by all that it was built from, so a change of access never finds an old one. The cache decides nothing:
the caller has checked the link and each capture.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ingest.archive.storage import atomic_write, home, sha256_of
from ingest.jobs.locks import lock

MAX_FILES = 500
MAX_BYTES = 2 << 30
"""The newest file stays even if it is larger."""


@dataclass(frozen=True, slots=True)
class CachedFile:
    stream: IO[bytes]
    """The caller closes it. It stays readable if the cache drops the file."""
    sha256: str


def cached_file(key: str, write: Callable[[IO[bytes]], object]) -> CachedFile:
    """Open the file with this key, calling `write` to make it if it is missing. Of several callers, one makes it."""
    if found := _open(key):
        return found
    with lock(f"package-{key[:2]}"):
        while not (found := _open(key)):
            with atomic_write(draft := _folder() / f"{key}.new") as stream:
                write(stream)
            with suppress(FileNotFoundError):  # The cache was cleared meanwhile.
                draft.replace(_folder() / f"{key}-{sha256_of(draft)}")
    _evict(key)
    return found


def drop_file(key: str) -> None:
    for path in _folder().glob(f"{key}*"):
        path.unlink(missing_ok=True)


def clear_cache(**_others: Any) -> None:
    """Receive `file_removed`: what was deleted or purged must leave the disk too."""
    drop_file("[!.]")


def _folder() -> Path:
    return home() / "cache" / "packages"


def _open(key: str) -> CachedFile | None:
    for path in _folder().glob(f"{key}-*"):
        with suppress(FileNotFoundError):
            os.utime(path, ns=(now := time.time_ns(), now))
            return CachedFile(path.open("rb"), path.name.partition("-")[2])
    return None


def _evict(newest_key: str) -> None:
    """Delete the files that were used least recently, until the limits hold."""
    files = []
    for path in _folder().glob("[!.]*"):
        with suppress(FileNotFoundError):
            status = path.stat()
            files.append((path.name.startswith(newest_key), status.st_mtime_ns, status.st_size, path))
    total = 0
    for count, (is_newest, _used, size, path) in enumerate(sorted(files, reverse=True), 1):
        total += size
        if not is_newest and (count > MAX_FILES or total > MAX_BYTES):
            path.unlink(missing_ok=True)
