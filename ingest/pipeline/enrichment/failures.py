"""Failures of steps. Each is noted for its step and document, and the rest of the batch goes on."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from ingest.bulk import insert_rows
from ingest.characters import storable
from ingest.exceptions import Refusal, Unavailable
from ingest.pipeline.models import StepFailure

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=10)
MAX_MESSAGE = 500


def is_database_outage(error: Exception) -> bool:
    """Tell whether the whole batch must be done again: the connection or the lease is lost, or it met a deadlock."""
    return isinstance(error, OperationalError | InterfaceError)


class Failures:
    """The failures of one batch."""

    def __init__(self) -> None:
        self.errors: dict[tuple[str, str], Exception] = {}
        """By document id and step."""

    @contextmanager
    def caught(self, step: str, document_ids: Sequence[str]) -> Iterator[None]:
        """Note an exception in the block as the step's failure on these documents, and go on after the block."""
        try:
            yield
        except Exception as error:
            if is_database_outage(error):
                raise
            subject = document_ids[0] if len(document_ids) == 1 else f"{len(document_ids)} documents"
            logger.warning("Step %s failed on %s: %s", step, subject, error, exc_info=not isinstance(error, Refusal))
            self.errors |= {(key, step): error.with_traceback(None) for key in document_ids}

    def store(self, attempted: Mapping[str, Collection[str]]) -> None:
        """Replace the former failures of the attempted steps, which are given by document id."""
        former = StepFailure.objects.filter(document_id__in=attempted).values_list("id", "document_id", "step")
        if outdated := [row_id for row_id, key, step in former if step in attempted[key]]:
            StepFailure.objects.filter(id__in=outdated).delete()
        later = timezone.now() + RETRY_AFTER
        rows = [
            (key, step, _message(error), later if isinstance(error, Unavailable | OSError) else None)
            for (key, step), error in self.errors.items()
            if key in attempted
        ]
        insert_rows(StepFailure, ("document_id", "step", "error", "retry_at"), rows)


def _message(error: Exception) -> str:
    return storable(str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}")[:MAX_MESSAGE]
