"""Storing a batch's outputs, and announcing what they changed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction

from ingest.archive.documents import touch_resources
from ingest.archive.models import Resource
from ingest.archive.record_changes import LISTINGS, RDF
from ingest.jobs.outbox import announce
from ingest.pipeline.enrichment.failures import Failures, is_database_outage
from ingest.pipeline.enrichment.steps import Change, Output


def store_outputs(outputs: Iterable[tuple[str, Output]], failures: Failures) -> dict[str, Change]:
    """Store outputs, each paired with its step's name, and return the widest change of each document."""
    by_class: dict[type[Output], list[tuple[str, Output]]] = defaultdict(list)
    for step, output in outputs:
        by_class[type(output)].append((step, output))
    changes: dict[str, Change] = {}
    for output_class, alike in by_class.items():
        for document_id, change in _store_alike(output_class, alike, failures):
            changes[document_id] = max(change, changes.get(document_id, change))
    return changes


def _store_alike(
    output_class: type[Output], outputs: Sequence[tuple[str, Output]], failures: Failures
) -> list[tuple[str, Change]]:
    """Store the outputs at once, or, if that fails, each alone."""
    try:
        with transaction.atomic():
            return list(output_class.store([output for _step, output in outputs]).items())
    except Exception as error:
        if is_database_outage(error):
            raise
    changes: list[tuple[str, Change]] = []
    for step, output in outputs:
        with failures.caught(step, [output.document_id]), transaction.atomic():
            changes += output_class.store([output]).items()
    return changes


def announce_changes(changes: Mapping[str, Change]) -> None:
    """Announce each changed document once, and to the index only if its entry changed."""
    if changed := [key for key, change in changes.items() if change >= Change.RECORD]:
        touch_resources(Resource.objects.filter(documents__in=changed))
    announce(key for key, change in changes.items() if change is Change.INDEX_ENTRY)
    announce((key for key, change in changes.items() if change is not Change.INDEX_ENTRY), to=(LISTINGS, RDF))
