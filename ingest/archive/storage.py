"""Paths of archive files, and atomic writes."""

import fcntl
import hashlib
import os
import re
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.archive.models import ArchiveFile
from ingest.warc.streams import DamagedData

PARTIAL_COPIES = ".*.part"
WRITE_MARKERS = Path("locks/writes")
SECONDS_UNTIL_ABANDONED = 24 * 3600


def home() -> Path:
    return Path(settings.HRAMBA_HOME)


def path_of(file: ArchiveFile) -> Path:
    return home() / file.path


def stored_path(path: Path) -> str:
    """Return the path to store: relative if inside the home, so that the home can be moved."""
    return str(path.relative_to(home()) if path.is_relative_to(home()) else path)


def readable_name(path: Path | str) -> str:
    return os.fsencode(path).decode(errors="replace")


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def path_for(sha256: str, name: str) -> Path:
    plain_name = re.sub(r"[^A-Za-z0-9._-]+", "_", name)[-100:]
    return home() / "archive" / "files" / sha256[:2] / f"{sha256[:16]}-{plain_name}"


def copy_file(source: Path, target: Path, sha256: str | None) -> None:
    """Copy a file atomically with its mtime. Verify `sha256`, or without one keep an owner-only file owner-only."""
    digest, before = hashlib.sha256(), source.stat()
    with source.open("rb") as original, atomic_write(target) as copy:
        if not before.st_mode & 0o077 and sha256 is None:
            os.fchmod(copy.fileno(), 0o600)
        while chunk := original.read(1 << 20):
            digest.update(chunk)
            copy.write(chunk)
        if sha256 not in (None, digest.hexdigest()):
            raise DamagedData(_("The file has changed since its checksum was taken. Is it still being written?"))
    os.utime(target, ns=(before.st_atime_ns, before.st_mtime_ns))


@contextmanager
def atomic_write(target: Path) -> Iterator[BinaryIO]:
    """Write a file atomically: it gets its name only once all of it is on the disk."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid4().hex}.part")
    with _marked(draft):
        try:
            with draft.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def clear_partial_copies() -> None:
    """Delete the partial copies in the home whose writers were killed.

    A file lock tells that only on the writer's own machine. Another's copy goes when it has long been untouched.
    """
    for marker in (home() / WRITE_MARKERS).glob("*"):
        with suppress(BlockingIOError, FileNotFoundError), marker.open("r+b") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            name, _at, machine = marker.name.partition("@")
            draft = home() / os.fsdecode(stream.read()) / f".{name}.part"
            idle = time.time() - (draft if draft.exists() else marker).stat().st_mtime
            if machine in ("", socket.gethostname()) or idle > SECONDS_UNTIL_ABANDONED:
                draft.unlink(missing_ok=True)
                marker.unlink()


@contextmanager
def _marked(draft: Path) -> Iterator[None]:
    """Hold a locked marker that names the draft's folder, so that a dead draft is found without a walk of the home."""
    if not draft.is_relative_to(home()):
        yield
        return
    marker = home() / WRITE_MARKERS / f"{draft.stem.lstrip('.')}@{socket.gethostname()}"
    marker.parent.mkdir(parents=True, exist_ok=True)
    with marker.open("wb", buffering=0) as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX)
            stream.write(os.fsencode(stored_path(draft.parent)))
            yield
        finally:
            marker.unlink(missing_ok=True)
