"""Words' forms: as terms of the index, and as the rows that lead from what a reader types to a lemma."""

from collections import defaultdict, deque
from functools import lru_cache
from operator import itemgetter

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from ingest.bulk import insert_rows
from ingest.text.analysis import fold
from search.models import Index, IndexLanguage, WordForm

REMEMBERED = 1 << 22
"""How many words a process can know an index to have, by eight bytes each. One that it forgot is stored again."""


@lru_cache(maxsize=10_000)
def form_term(form: str) -> str:
    """`gledalisce=gledališče`: it begins as a reader without carons types it, and still tells spellings apart."""
    folded = fold(form)
    return form if folded == form else f"{folded}={form}"


class NewWordForms:
    """The words of a batch that its index may lack. Offering the database all of them would cost more than indexing."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._words: dict[str, set[tuple[str, str]]] = defaultdict(set)
        # The batch takes the hashes, and gives them back once its rows are committed: a failed batch loses them all.
        self._kept = _kept_for(index.name)
        self._hashes = self._kept.pop() if self._kept else np.zeros(REMEMBERED, np.int64)

    def note(self, language: str, forms: list[str], lemmas: list[str]) -> None:
        hashes = np.fromiter(map(hash, zip(forms, lemmas, strict=True)), np.int64, len(forms)) ^ hash(language)
        places = hashes & (REMEMBERED - 1)
        new = np.flatnonzero(self._hashes[places] != hashes).tolist()
        self._words[language].update([(forms[at], lemmas[at]) for at in new])
        self._hashes[places] = hashes

    def store(self) -> None:
        """Call it in a transaction. Each lemma counts as a form of itself, and numbers need no row."""
        for language, noted in sorted(self._words.items()):
            words = {(form, lemma) for form, lemma in noted if not (form.isdigit() and form == lemma)}
            words |= {(lemma, lemma) for _form, lemma in words}
            rows = [(self._index.id, fold(form), form, language, lemma) for form, lemma in words]
            insert_rows(WordForm, ("index_id", "folded", "form", "language", "lemma"), sorted(rows, key=itemgetter(1)))
        insert_rows(IndexLanguage, ("index_id", "code"), [(self._index.id, code) for code in sorted(self._words)])
        transaction.on_commit(lambda: self._kept.append(self._hashes))


@lru_cache(maxsize=2)
def _kept_for(index_name: str) -> deque[NDArray[np.int64]]:
    """The hashes of stored words, for the live index and one that is being built."""
    return deque(maxlen=1)
