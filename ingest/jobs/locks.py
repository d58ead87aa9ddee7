"""File locks, shared by all processes and machines that use the home. A killed holder's lock is freed at once."""

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout


def lock(name: str, *, seconds: float = -1) -> BaseFileLock:
    """Return a lock for a `with`, not re-entrant. It waits for ever, or raises `filelock.Timeout` after `seconds`."""
    folder = settings.HRAMBA_HOME / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f"{name}.lock", timeout=seconds)


def is_held(name: str) -> bool:
    try:
        with lock(name, seconds=0):
            return False
    except Timeout:
        return True
