"""The pause after a failure, for loops that must never end."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from ingest.exceptions import Unavailable
from ingest.system_errors import explain_errors

logger = logging.getLogger(__name__)

MAX_PAUSE = 30


class Backoff:
    """Each failure in a row doubles the pause."""

    def __init__(self, name: str) -> None:
        self._name, self._pause, self._ends_at = name, 1, 0.0

    @property
    def seconds_left(self) -> float:
        return max(0, self._ends_at - time.monotonic())

    @property
    def is_over(self) -> bool:
        return not self.seconds_left

    def note_success(self) -> None:
        self._pause = 1

    def note_failure(self, error: Exception) -> None:
        logger.error("%s: %s", self._name, error, exc_info=None if isinstance(error, Unavailable) else error)
        self._ends_at = time.monotonic() + self._pause
        self._pause = min(MAX_PAUSE, 2 * self._pause)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Note how the block ends. An exception is logged, and the connection, which it may have broken, is closed."""
        try:
            with explain_errors():
                yield
        except Exception as error:
            self.note_failure(error)
            connection.close()
        else:
            self.note_success()
