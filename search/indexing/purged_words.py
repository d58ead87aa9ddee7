"""The removal of a purged page's words from the table of word forms, except those that other pages have."""

from collections.abc import Sequence
from functools import cache

from django.db import transaction
from django.db.models import F

from ingest.archive.models import Document
from ingest.bulk import batched, insert_rows
from ingest.text.analysis import fold
from search.engines.clauses import any_of, any_term
from search.engines.interface import ZONES, SearchEngine
from search.indexing.entries import indexed_words
from search.indexing.word_forms import form_term
from search.models import Index, PurgedWords, WordForm

ROWS_DELETED_AT_ONCE = 100
COLUMNS = ("index_id", "folded", "form", "language", "lemma")

Row = tuple[int, str, str, str, str]


def note_purged_words(documents: Sequence[Document]) -> None:
    """Keep the documents' words for the indexer, which alone can tell whether another page has them."""
    for batch in batched(documents, 50):
        rows = [PurgedWords(document_id=key, words=sorted(words)) for key, words in indexed_words(batch)]
        PurgedWords.objects.bulk_create(rows, ignore_conflicts=True)


def drop_purged_words(engine: SearchEngine, live: Index, document_ids: Sequence[str]) -> None:
    """Delete the word forms that only these documents had, if they were purged. Call it once they have left `live`."""
    purged = PurgedWords.objects.filter(document_id__in=document_ids)
    words = {word for own in purged.values_list("words", flat=True).iterator(50) for word in own}
    if not words:
        purged.delete()
        return
    unused = _unused(engine, live, _rows_of(words))
    with transaction.atomic():
        for batch in batched(unused, ROWS_DELETED_AT_ONCE):
            WordForm.objects.filter(pk__in=batch).delete()
        if unused:
            Index.objects.update(purges=F("purges") + 1)
        purged.delete()
    # Another worker may have indexed a page with one of the words meanwhile, and taken its row for stored.
    insert_rows(WordForm, COLUMNS, sorted(set(unused) - set(_unused(engine, live, unused))))


def _rows_of(words: set[str]) -> list[Row]:
    forms = WordForm.objects.filter(index__in=list(Index.objects.all())).values_list(*COLUMNS)
    found = (row for batch in batched(sorted(words)) for row in forms.filter(folded__in=set(map(fold, batch))))
    return [row for row in found if row[2] in words]


def _unused(engine: SearchEngine, live: Index, rows: list[Row]) -> list[Row]:
    reader = engine.reader(live.name)

    @cache
    def occurs(term: str, suffix: str = "") -> bool:
        return reader.count(any_of(any_term(zone + suffix, [term]) for zone in ZONES)) > 0

    def is_used(form: str, lemma: str) -> bool:
        return occurs(lemma) and (form == lemma or occurs(form_term(form), "_forms"))

    return [row for row in rows if not is_used(row[2], row[4])]
