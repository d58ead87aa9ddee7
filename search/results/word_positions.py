"""Where a query's words stand in a passage."""

from collections.abc import Iterator, Sequence
from itertools import compress

from ingest.text.analysis import fold
from ingest.text.content import Passage
from ingest.text.signed_words import signed_places, signed_words
from search.indexing.signed_terms import terms_of
from search.results.text_clauses import QueryWord

LANGUAGE = "sl"
"""A passage does not know its language, which only an inflected signed word needs."""


def positions_of(passage: Passage, words: Sequence[QueryWord], lemmas: list[str] | None = None) -> dict[int, int]:
    """Map each matching word position in the passage to the number of its query word.

    `lemmas` are the passage's, for a caller that has split them already.
    """
    lemmas = lemmas or passage.lemmas.split()
    found = _positions(lemmas, {lemma: number for number, word in enumerate(words) for lemma in word.lemmas})
    if by_form := [(number, word) for number, word in enumerate(words) if not word.lemmas]:
        forms = passage.forms.split()
        distinct = set(forms)
        wanted = {term.rpartition("=")[2]: number for number, word in by_form for term in word.forms}
        for number, word in by_form:
            if word.prefix:
                wanted |= {form: number for form in distinct if fold(form).startswith(word.prefix)}
        found |= _positions(forms, wanted)
    for number, word in enumerate(words):
        for alias in word.aliases:
            found = {at: number for run in runs_of(lemmas, alias) for at in run} | found
    present = set(found.values())
    absent = [number for number, word in enumerate(words) if word.signed and number not in present]
    for at, run in signed_runs(passage, [words[number] for number in absent]):
        found = dict.fromkeys(run, absent[at]) | found
    return found


def runs_of(lemmas: list[str], places: Sequence[Sequence[str]]) -> Iterator[range]:
    """Yield the positions of each run of words that has one of each place's lemmas."""
    for start in compress(range(len(lemmas) - len(places) + 1), map(places[0].__contains__, lemmas)):
        if all(lemmas[start + at] in place for at, place in enumerate(places)):
            yield range(start, start + len(places))


def signed_runs(passage: Passage, words: Sequence[QueryWord]) -> Iterator[tuple[int, range]]:
    """Yield the number of each query word that stands in the passage with signs in it, and its positions there."""
    wanted = {term: number for number, word in enumerate(words) for term in word.signed}
    if wanted and any(terms_of(own) & wanted.keys() for own in signed_words(passage.text, LANGUAGE)):
        for run, signed in signed_places(passage.text, LANGUAGE):
            yield from ((number, run) for number in {wanted[term] for term in terms_of(signed) & wanted.keys()})


def has_as_written(passage: Passage, word: QueryWord) -> bool:
    """Tell whether the passage has a word that was typed with signs, with the same signs."""
    return bool(word.literal) and any(word.literal in terms_of(own) for own in signed_words(passage.text, LANGUAGE))


def _positions(terms: list[str], wanted: dict[str, int]) -> dict[int, int]:
    return {at: wanted[terms[at]] for at in compress(range(len(terms)), map(wanted.__contains__, terms))}
