"""The pages nearest to a query in meaning, which join those that its words find."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from ingest.exceptions import Refusal
from search.engines.clauses import Clause, all_of, any_term
from search.engines.interface import Embedding, IndexReader, Match
from search.meaning.model_folder import model_key
from search.meaning.page_vectors import stored_meanings
from search.meaning.query_vector import QueryVector, query_vector
from search.query.tree import TextQuery

logger = logging.getLogger(__name__)

NEAREST = 30
FLOORS = (0.5, 0.5, 0.46, 0.42, 0.38, 0.35)
"""The least similarity of a page that joins the hits, by the number of content words. Few words are near by chance."""
MARGIN = 0.15
"""A page must also be within this much of the nearest one."""
GIBBERISH, ABOVE_GIBBERISH = 0.55, 0.12
"""A query this like random letters means nothing to the model. Any other must be this much more like the page."""
MAX_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class Meaning:
    query: QueryVector
    entries: frozenset[str]
    """The ids of the entries that are near enough to be hits without the words."""


def meaning_of(texts: Sequence[TextQuery]) -> QueryVector | None:
    """Return the vector of a query's words. There is none without a model that answers, or for random letters."""
    typed = " ".join(text.text for text in texts)
    if not (model_key() and any(map(str.isalpha, typed))):
        return None
    try:
        query = query_vector(typed)
    except Refusal as refusal:
        logger.info("A search goes by words alone: %s", refusal)
        return None
    return query if query.gibberish < GIBBERISH else None


def near_entries(reader: IndexReader, query: QueryVector, words: int, readable: Clause) -> Meaning:
    floor = max(FLOORS[:words][-1], query.gibberish + ABOVE_GIBBERISH)
    # The index knows only whole pages, and one passage can be much nearer than its page.
    matches = nearest_entries(reader, query.embedding, readable, NEAREST, query.manifest.cosine(floor / 2))
    meanings = stored_meanings({match.stored.document for match in matches})
    similarities = {key: query.similarity(page) for key, page in meanings.items()}
    least = max(floor, max(similarities.values(), default=0) - MARGIN)
    near = {key for key, similarity in similarities.items() if similarity >= least}
    return Meaning(query, frozenset(match.stored.entry for match in matches if match.stored.document in near))


def nearest_entries(reader: IndexReader, embedding: Embedding, clause: Clause, pages: int, floor: float) -> list[Match]:
    """Return the entries of the nearest pages, the nearest first. Placeholders are left out."""
    found: list[Match] = []
    # The versions of one page can fill an answer, so the engine is asked again without the pages that it has given.
    for _round in range(MAX_ROUNDS):
        others = all_of([clause], without=[any_term("resource", (match.stored.resource for match in found))])
        found += (more := reader.nearest(embedding, others, 2 * pages, floor))
        if len(more) < 2 * pages or len({match.stored.page for match in found}) >= pages:
            break
    found = [match for match in found if not match.stored.placeholder]
    first = list(dict.fromkeys(match.stored.page for match in found))[:pages]
    return [match for match in found if match.stored.page in first]
