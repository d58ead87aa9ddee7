"""How common a query's words are."""

import math
from collections.abc import Iterable
from functools import cached_property

from search.engines.clauses import EVERYTHING, Clause
from search.engines.interface import IndexReader
from search.query.tree import TextQuery
from search.results.text_clauses import LEADING, QueryWord, text_clause


class WordCounts:
    """The entries that have each word in their title or main text, counted in one request when first needed.

    Only those that the viewer may read count, so that no result tells of a closed page's words.
    """

    def __init__(self, reader: IndexReader, readable: Clause, words: Iterable[QueryWord]) -> None:
        self._reader, self._readable, self._words = reader, readable, list(dict.fromkeys(words))

    @cached_property
    def _counts(self) -> dict[QueryWord, int]:
        having = [text_clause(TextQuery(""), [word], LEADING) for word in self._words]
        return dict(zip(self._words, self._reader.count_each(self._readable, having), strict=True))

    @cached_property
    def total(self) -> int:
        """Return the size of the whole index, which an engine knows without counting, and which tells of no word."""
        return self._reader.count(EVERYTHING)

    def of(self, words: Iterable[QueryWord]) -> int:
        """Return the count of the rarest of the words."""
        return min((self._counts[word] for word in words), default=0)

    def idf(self, words: Iterable[QueryWord]) -> float:
        entries = self.of(words)
        return math.log(1 + (max(0, self.total - entries) + 0.5) / (entries + 0.5))
