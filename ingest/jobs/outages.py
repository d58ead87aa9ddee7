"""Waiting out an outage of the database."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from django.db import Error, connection

from ingest.system_errors import is_database_away

logger = logging.getLogger(__name__)

T = TypeVar("T")


def when_database_answers(write: Callable[[], T], *, seconds: float = float("inf")) -> T:
    """Call `write`, and while the database is away call it again each second, on a new connection."""
    deadline, has_warned = time.monotonic() + seconds, False
    while True:
        try:
            return write()
        except Error as error:
            if not is_database_away(error) or connection.in_atomic_block or time.monotonic() > deadline:
                raise
            if not has_warned:
                logger.warning("Waiting for the database: %s", str(error).partition("\n")[0])
            has_warned = True
            connection.close()
            time.sleep(1)
