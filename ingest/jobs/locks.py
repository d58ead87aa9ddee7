"""Locks that hold across processes, and across machines that share the home. A killed holder lets go at once."""

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout


def lock(name: str, *, seconds: float = -1) -> BaseFileLock:
    """Use it in a `with`. It waits for ever, or raises `filelock.Timeout` after `seconds`. It is not re-entrant."""
    folder = settings.HRAMBA_HOME / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f"{name}.lock", timeout=seconds)


def is_held(name: str) -> bool:
    try:
        with lock(name, seconds=0):
            return False
    except Timeout:
        return True
