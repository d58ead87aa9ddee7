"""A query's vector, and how near a page is to it."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from search.engines.interface import Embedding
from search.meaning.embedder import Vectors, embed
from search.meaning.manifest import Manifest, Purpose
from search.meaning.model_folder import manifest_in, model_folder
from search.meaning.page_vectors import PageMeaning, signed_bytes
from search.meaning.passages import Span

MAX_CHARACTERS = 2000
PASSAGE_SHARE = 0.5
"""The part of a page's similarity that its best passage gives. The whole page gives the rest."""


@dataclass(frozen=True, slots=True)
class QueryVector:
    vector: Vectors
    manifest: Manifest

    @property
    def embedding(self) -> Embedding:
        return Embedding(self.manifest.key, signed_bytes(self.vector))

    @property
    def gibberish(self) -> float:
        """Return how like random letters it is, from about 0 to 1."""
        return self.manifest.similarity(float(self.vector @ np.array(self.manifest.gibberish)))

    def similarity(self, page: PageMeaning) -> float:
        best = float((page.passages()[1] @ self.vector).max())
        return self.manifest.similarity(
            (1 - PASSAGE_SHARE) * float(page.direction @ self.vector) + PASSAGE_SHARE * best
        )

    def best_passage(self, page: PageMeaning) -> Span:
        spans, vectors = page.passages()
        return spans[int(np.argmax(vectors @ self.vector))]


def query_vector(text: str) -> QueryVector:
    """Embed a query, or raise `Refusal`."""
    return _embedded(text[:MAX_CHARACTERS], model_folder())


@lru_cache(maxsize=256)
def _embedded(text: str, folder: Path) -> QueryVector:
    """The last ones are kept, since paging and narrowing ask again."""
    return QueryVector(embed([text], Purpose.QUERY)[0], manifest_in(folder))
