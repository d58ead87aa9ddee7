"""Sidecars: small JSON files in `archive/`, from which a lost or older database is recovered."""

import json
from pathlib import Path
from typing import Any

from filelock import BaseFileLock

from ingest.archive import storage
from ingest.jobs.locks import lock

VERSION = 1

Sidecar = dict[str, Any]


def folder(name: str) -> Path:
    return storage.home() / "archive" / name


def access_lock() -> BaseFileLock:
    """Return the lock for changing a rule or a collection with its sidecar. Never take it inside a transaction."""
    return lock("access")


def write(path: Path, sidecar: Sidecar) -> None:
    with storage.atomic_write(path) as stream:
        stream.write(json.dumps(sidecar | {"version": VERSION}, ensure_ascii=False, indent=1).encode())


def read(path: Path) -> Sidecar | None:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
