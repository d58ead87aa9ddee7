"""Keeps the index in step with the database."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ingest.rows import insert_rows
from search.engines import current_engine
from search.engines.interface import Engine
from search.entries import entries_of
from search.forms import NewWords
from search.indexes import live_index
from search.models import Index, Missed

FORGOTTEN_AFTER = timedelta(days=7)
"""An index on an engine that nothing has used for so long is no longer told what it misses."""


def follow(document_ids: list[str]) -> None:
    engine = current_engine()
    index = live_index(engine) or new_index(engine, live=True)
    write(engine, index, document_ids)
    others = list(Index.objects.exclude(id=index.id))
    for other in others:
        if other.written_at < timezone.now() - FORGOTTEN_AFTER and other.engine != engine.address:
            other.delete()
        else:
            insert_rows(Missed, ("index_id", "document_id"), [(other.id, one) for one in document_ids])


def new_index(engine: Engine, *, live: bool) -> Index:
    index = Index(engine=engine.address, live=live)
    engine.create(index.name)
    if live:
        engine.keep_only(index.name, [])
    index.save()
    return index


def write(engine: Engine, index: Index, document_ids: Sequence[str]) -> None:
    """Index these documents as the database has them now. Those that are gone leave the index."""
    words = NewWords(index)
    entries = entries_of(document_ids, words)
    # The forms go first: a page in the index can then always be found.
    with transaction.atomic():
        words.store()
        Index.objects.filter(id=index.id).update(written_at=timezone.now())
    engine.write(index.name, document_ids, entries)
