"""The removal of a purged page's words from the table of word forms, except those that other pages have."""

from collections.abc import Sequence
from functools import cache

from django.db import transaction
from django.db.models import F

from ingest.archive.models import Document
from ingest.bulk import batched
from ingest.text.analysis import fold
from search.engines.clauses import any_of, any_term
from search.engines.interface import ZONES, SearchEngine
from search.indexing.entries import indexed_words
from search.indexing.word_forms import form_term
from search.models import Index, PurgedWords, WordForm

ROWS_DELETED_AT_ONCE = 100


def note_purged_words(documents: Sequence[Document]) -> None:
    """Keep the documents' words for the indexer, which alone can tell whether another page has them."""
    for batch in batched(documents, 50):
        rows = [PurgedWords(document_id=key, words=sorted(words)) for key, words in indexed_words(batch)]
        PurgedWords.objects.bulk_create(rows, ignore_conflicts=True)


def drop_purged_words(engine: SearchEngine, live: Index, document_ids: Sequence[str]) -> None:
    """Delete the word forms that only these documents had, if they were purged. Call it once they have left `live`."""
    purged = PurgedWords.objects.filter(document_id__in=document_ids)
    words = {word for own in purged.values_list("words", flat=True).iterator(50) for word in own}
    unused = _unused_rows(engine, live, words) if words else []
    with transaction.atomic():
        for batch in batched(unused, ROWS_DELETED_AT_ONCE):
            WordForm.objects.filter(pk__in=batch).delete()
        if unused:
            Index.objects.update(purges=F("purges") + 1)
        purged.delete()


def _unused_rows(engine: SearchEngine, live: Index, words: set[str]) -> list[tuple[int, str, str, str, str]]:
    reader = engine.reader(live.name)

    @cache
    def occurs(term: str, suffix: str = "") -> bool:
        return reader.count(any_of(any_term(zone + suffix, [term]) for zone in ZONES)) > 0

    forms = WordForm.objects.filter(index__in=list(Index.objects.all()))
    return [
        (row.index_id, row.folded, row.form, row.language, row.lemma)
        for batch in batched(sorted(words))
        for row in forms.filter(folded__in=set(map(fold, batch)))
        if row.form in words
        and not (occurs(row.lemma) and (row.form == row.lemma or occurs(form_term(row.form), "_forms")))
    ]
