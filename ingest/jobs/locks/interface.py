"""What file locks and PostgreSQL's locks have in common."""

from collections.abc import Collection
from typing import Protocol


class LockSet(Protocol):
    """Locks that are taken one by one or many at once, and released together."""

    def take(self, names: Collection[str]) -> set[str]:
        """Take those that are free, without waiting, and return their names."""

    def is_free(self, name: str) -> bool:
        """Tell whether nobody else holds the lock, without keeping it."""

    def is_lost(self) -> bool:
        """Tell whether the locks were taken away, by a restart of the database or because the holder fell silent."""

    def release(self) -> None:
        """Release all that is held. The set can be used again."""
