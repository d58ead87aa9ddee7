"""The outbox consumer that keeps the index in step with the database."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ingest.bulk import batched, insert_rows
from ingest.jobs.locks import lock
from search.engines import current_engine
from search.engines.interface import IndexEntry, SearchEngine
from search.indexing.entries import entries_of
from search.indexing.live_index import live_index
from search.indexing.purged_words import drop_purged_words
from search.indexing.word_forms import NewWordForms
from search.models import Index, MissedDocument

ABANDONED_AFTER = timedelta(days=7)
"""An index on another engine is no longer tracked once nothing has written to it for this long."""
DOCUMENTS_READ_AT_ONCE = 50
CHARACTERS_WRITTEN_AT_ONCE = 20_000_000
"""A batch of long documents is written in parts, to bound its memory."""


def index_documents(document_ids: list[str]) -> None:
    """Write the documents to the live index, and record them as missed for every other index."""
    engine = current_engine()
    index = live_index(engine) or _first_index(engine)
    write(engine, index, document_ids)
    drop_purged_words(engine, index, document_ids)
    for other in Index.objects.exclude(id=index.id):
        if other.written_at < timezone.now() - ABANDONED_AFTER and other.engine != engine.address:
            other.delete()
        else:
            rows = [(other.id, document_id) for document_id in document_ids]
            insert_rows(MissedDocument, ("index_id", "document_id"), rows)


def _first_index(engine: SearchEngine) -> Index:
    with lock("first-index"):  # Several workers may get the first batches at once.
        return live_index(engine) or new_index(engine, live=True)


def new_index(engine: SearchEngine, *, live: bool) -> Index:
    index = Index(engine=engine.address, format=engine.format, live=live)
    engine.create(index.name)
    if live:
        engine.keep_only(index.name, [])
    index.save()
    return index


def write(engine: SearchEngine, index: Index, document_ids: Sequence[str]) -> None:
    """Index the documents as they stand in the database, and remove the deleted ones from the index."""
    index.refresh_from_db(fields=["purges"])
    parts = deque(batched(document_ids, DOCUMENTS_READ_AT_ONCE))
    while parts:
        words, ids, entries, size = NewWordForms(index), list[str](), list[IndexEntry](), 0
        while parts and size < CHARACTERS_WRITTEN_AT_ONCE:
            ids += parts[0]
            entries += (made := entries_of(parts.popleft(), words))
            size += sum(len(stream) for entry in made for stream in entry.streams.values())
        _store(engine, index, ids, entries, words)
    # Another worker may have deleted a purged page's word just before one of these pages came to have it.
    if Index.objects.filter(id=index.id, purges__gt=index.purges).exists():
        write(engine, index, document_ids)


def _store(
    engine: SearchEngine, index: Index, document_ids: list[str], entries: list[IndexEntry], words: NewWordForms
) -> None:
    # The engine runs outside Python, so the database can write meanwhile. The context carries the active language.
    with ThreadPoolExecutor(1) as thread:
        written = thread.submit(copy_context().run, engine.write, index.name, document_ids, entries)
        with transaction.atomic():
            words.store()
        written.result()
    Index.objects.filter(id=index.id).update(written_at=timezone.now())
