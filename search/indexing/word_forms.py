"""Word forms: as index terms, and as the rows that map a typed word to its lemma."""

from collections import defaultdict, deque
from functools import lru_cache

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from ingest.bulk import insert_rows
from ingest.text.analysis import fold
from search.models import Index, IndexLanguage, WordForm

CACHE_SLOTS = 1 << 22
"""Slots, of eight bytes each, in a process's cache of stored words. An evicted word is only stored again."""


@lru_cache(maxsize=10_000)
def form_term(form: str) -> str:
    """Return a form's term, such as `gledalisce=gledališče`: folded for prefix search, then exact."""
    folded = fold(form)
    return form if folded == form else f"{folded}={form}"


class NewWordForms:
    """The word forms of a batch that its index may lack. Inserting every form would cost more than indexing."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._words: dict[str, set[tuple[str, str]]] = defaultdict(set)
        # The batch takes the cached hashes, and returns them on commit, so a failed batch empties the cache.
        self._cache = _cache_for(index.name, index.purges)
        self._hashes = self._cache.pop() if self._cache else np.zeros(CACHE_SLOTS, np.int64)

    def add(self, language: str, forms: list[str], lemmas: list[str]) -> None:
        hashes = np.fromiter(map(hash, zip(forms, lemmas, strict=True)), np.int64, len(forms)) ^ hash(language)
        slots = hashes & (CACHE_SLOTS - 1)
        new = np.flatnonzero(self._hashes[slots] != hashes).tolist()
        self._words[language].update([(forms[at], lemmas[at]) for at in new])
        self._hashes[slots] = hashes

    def store(self) -> None:
        """Insert the forms, in the caller's transaction. A lemma is also a form of itself; numbers are skipped."""
        for language, pairs in sorted(self._words.items()):
            words = {(form, lemma) for form, lemma in pairs if not (form.isdigit() and form == lemma)}
            words |= {(lemma, lemma) for _form, lemma in words}
            rows = [(self._index.id, fold(form), form, language, lemma) for form, lemma in words]
            insert_rows(WordForm, ("index_id", "folded", "form", "language", "lemma"), rows)
        insert_rows(IndexLanguage, ("index_id", "code"), [(self._index.id, code) for code in sorted(self._words)])
        transaction.on_commit(lambda: self._cache.append(self._hashes))


@lru_cache(maxsize=2)
def _cache_for(index_name: str, purges: int) -> deque[NDArray[np.int64]]:
    """Return the holder of an index's cached hashes. Two are kept: for the live index and one being built."""
    return deque(maxlen=1)
