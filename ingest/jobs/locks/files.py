"""File locks in the home, for an installation on SQLite."""

from collections.abc import Collection
from contextlib import ExitStack, suppress

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout


class FileLocks(ExitStack):
    def take(self, names: Collection[str]) -> set[str]:
        taken = set()
        for name in names:
            with suppress(Timeout):
                self.enter_context(_file_lock(name))
                taken.add(name)
        return taken

    def is_free(self, name: str) -> bool:
        with suppress(Timeout), _file_lock(name):
            return True
        return False

    def is_lost(self) -> bool:
        return False

    def release(self) -> None:
        self.close()


def _file_lock(name: str) -> BaseFileLock:
    folder = settings.HRAMBA_HOME / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f"{name}.lock", timeout=0)
