"""Words' forms: as terms of the index, and as the rows that lead from what a reader types to a lemma."""

from collections.abc import Mapping
from functools import cache, partial
from itertools import compress
from operator import itemgetter
from typing import TYPE_CHECKING

from django.db import transaction

from ingest.rows import insert_rows
from ingest.text.analysis import fold
from search.models import Form, Index, Language

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

REMEMBERED = 1 << 22
"""How many words a process can know to be stored, by a hash of eight bytes each. One that it forgot is stored again."""


def form_term(form: str) -> str:
    """`gledalisce=gledališče`: it begins as a reader without carons types it, and still tells spellings apart."""
    folded = fold(form)
    return form if folded == form else f"{folded}={form}"


class Words(dict[tuple[str, str], str]):
    """The term of each form and lemma that was asked for. One look-up a word both finds the term and notes the word."""

    def __missing__(self, word: tuple[str, str]) -> str:
        form = word[0]
        term = self[word] = form if form.isascii() else form_term(form)
        return term


def store_forms(index: Index, words: Mapping[str, Words]) -> None:
    """Call it in a transaction. `words` are by language. Each lemma counts as a form of itself."""
    for language in sorted(words):
        unstored = _unstored(index, language, words[language])
        new = {(form, lemma) for form, lemma in unstored if not (form.isdigit() and form == lemma)}
        new |= {(lemma, lemma) for _form, lemma in new}
        rows = sorted([(index.id, fold(form), form, language, lemma) for form, lemma in new], key=itemgetter(1))
        insert_rows(Form, ("index_id", "folded", "form", "language", "lemma"), rows)
    insert_rows(Language, ("index_id", "code"), [(index.id, code) for code in sorted(words)])


def _unstored(index: Index, language: str, words: Words) -> list[tuple[str, str]]:
    """Most words of a batch were in an earlier one, and offering them to the database costs more than indexing."""
    import numpy as np

    hashes = np.fromiter(map(hash, words), np.int64, len(words)) ^ hash((index.name, language))
    places = hashes % REMEMBERED
    transaction.on_commit(partial(_stored().put, places, hashes))
    return list(compress(words, (_stored()[places] != hashes).tolist()))


@cache
def _stored() -> "NDArray[np.int64]":
    import numpy as np

    return np.zeros(REMEMBERED, np.int64)
