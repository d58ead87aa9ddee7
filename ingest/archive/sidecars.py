"""Small JSON files in `archive/`, which say what a lost or older database must learn again."""

import json
from pathlib import Path
from typing import Any

from filelock import BaseFileLock

from ingest.archive import storage
from ingest.jobs.locks import lock

VERSION = 1

Note = dict[str, Any]


def folder(name: str) -> Path:
    return storage.home() / "archive" / name


def access_lock() -> BaseFileLock:
    """Held while a rule or a collection's release differs from its note. Never take it inside a transaction."""
    return lock("access")


def write(path: Path, note: Note) -> None:
    with storage.written_whole(path) as stream:
        stream.write(json.dumps(note | {"version": VERSION}, ensure_ascii=False, indent=1).encode())


def read(path: Path) -> Note | None:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
