"""Drafts: papers that were read, and wait in the home while their authors check the addresses."""

import hashlib
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from ingest.archive.storage import atomic_write, home
from ingest.jobs.runner import RunningJob
from perma.papers.paper import Paper

DAYS_KEPT = 7
MAX_DRAFTS = 20
"""For each author. The oldest gives way to a new one."""


class Draft(msgspec.Struct, frozen=True):
    key: str
    author: str
    """The account's name. Its id would be another's in a database that was recovered from the ledger."""
    file_name: str
    paper: Paper
    list_id: int | None = None
    """The list that was last ordered from it."""
    order_digest: str = ""
    """Of what that order asked for."""


def new_draft(author: str, file_name: str, paper: Paper, body: bytes) -> Draft:
    """Keep what was read from a paper, and the file itself if it can be given back."""
    for oldest in _paths_of(author)[MAX_DRAFTS - 1 :]:
        _remove(oldest)
    draft = Draft(secrets.token_hex(16), author, file_name, paper)
    if paper.extension:
        with atomic_write(_path(author, draft.key).with_suffix(".paper")) as stream:
            stream.write(body)
    save_draft(draft)
    return draft


def save_draft(draft: Draft) -> None:
    with atomic_write(_path(draft.author, draft.key)) as stream:
        stream.write(msgspec.json.encode(draft))


def find_draft(author: str, key: str) -> Draft | None:
    return _read(_path(author, key)) if re.fullmatch(r"[0-9a-f]{32}", key) else None


def waiting_drafts(author: str) -> list[Draft]:
    """Return the drafts that an author has not ordered, the newest first."""
    return [draft for path in _paths_of(author) if (draft := _read(path)) and draft.list_id is None]


def file_of(draft: Draft) -> bytes | None:
    with suppress(FileNotFoundError):
        return _path(draft.author, draft.key).with_suffix(".paper").read_bytes()
    return None


def remove_file(draft: Draft) -> None:
    _path(draft.author, draft.key).with_suffix(".paper").unlink(missing_ok=True)


def discard_draft(draft: Draft) -> None:
    _remove(_path(draft.author, draft.key))


def expire_job(job: RunningJob) -> dict[str, int]:
    expired = [path for path in _folder().glob("*/[!.]*") if _age(path) > DAYS_KEPT * 24 * 3600]
    for path in expired:
        _remove(path)
    return {"removed": len({path.stem for path in expired})}


def _folder() -> Path:
    return home() / "cache" / "papers"


def _folder_of(author: str) -> Path:
    return _folder() / hashlib.sha256(author.encode()).hexdigest()[:32]


def _path(author: str, key: str) -> Path:
    return _folder_of(author) / f"{key}.json"


def _paths_of(author: str) -> list[Path]:
    return sorted(_folder_of(author).glob("*.json"), key=_age)


def _age(path: Path) -> float:
    with suppress(FileNotFoundError):
        return time.time() - path.stat().st_mtime
    return 0


def _read(path: Path) -> Draft | None:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=Draft)
    return None


def _remove(path: Path) -> None:
    for suffix in (".json", ".paper"):
        path.with_suffix(suffix).unlink(missing_ok=True)
