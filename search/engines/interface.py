"""The fields and interface that all engines share. An engine groups entries into pages, orders and counts them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from django.utils.translation import gettext as _

from ingest.exceptions import Unavailable
from search.engines.clauses import Clause, Range
from search.engines.stored_fields import StoredFields

ZONES = ("title", "creator", "subject", "about", "main", "rest")
STREAMS = (*ZONES, *(f"{zone}_forms" for zone in ZONES))
"""The text fields, of space-separated terms in order: each zone's lemmas, and its forms."""
KEYWORDS = (
    "entry",
    "document",
    "resource",
    "capture",
    "owner",
    "place",
    "key",
    "path",
    "url_word",
    "udc_approved",
    "udc_suggested",
)
FACETS = ("site", "year", "published", "language", "type", "collection", "udc")
"""Keywords whose values can be counted."""
NUMBERS = ("time", "first", "page", "span", "published_on")
MAX_VALUES = 200
"""How many values of one facet an engine counts."""


class Sort(StrEnum):
    RELEVANCE = "relevance"
    NEWEST = "newest"
    OLDEST = "oldest"
    PUBLISHED = "published"
    """The latest date of publication first, and those without one last."""


class Embedding(NamedTuple):
    model: str
    """The key of the model that made it. Vectors of two models are never compared."""
    vector: bytes
    """A signed byte for each dimension."""


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """One document, as captured for one set of collections and one owner."""

    stored: StoredFields
    streams: dict[str, str]
    keywords: dict[str, list[str]]
    """Those that do not follow from the stored fields."""
    embedding: Embedding | None = None

    @property
    def all_keywords(self) -> dict[str, list[str]]:
        stored = self.stored
        own = {"entry": [stored.entry], "document": [stored.document], "resource": [stored.resource]}
        return self.keywords | own | stored.facets()


class Match(NamedTuple):
    stored: StoredFields
    score: float
    """Zero unless the sort is by relevance."""


class Count(NamedTuple):
    entries: int
    pages: int
    """The number of distinct URLs among the entries."""


class IndexReader(ABC):
    """One index, open for the length of one search.

    Every sort puts placeholders last. Relevance breaks ties by the newest capture, whether or not a viewer may see it.
    """

    exact_up_to: int
    """The most entries whose pages can be counted quickly and exactly."""

    @abstractmethod
    def count(self, clause: Clause) -> int:
        """Count the matching entries."""

    @abstractmethod
    def pages(self, clause: Clause, sort: Sort, limit: int, offset: int = 0) -> list[Match]:
        """Return a stretch of the matching pages, each by its first entry in the order of `entries`."""

    @abstractmethod
    def entries(self, clause: Clause, sort: Sort) -> Iterator[Match]:
        """Yield all matching entries, as they stood at one moment, or raise `Unavailable`."""

    @abstractmethod
    def nearest(self, embedding: Embedding, clause: Clause, limit: int, floor: float) -> list[Match]:
        """Return the matching entries nearest to a vector, scored by their cosines, of which none is below `floor`.

        The clause filters before the nearest are chosen. An engine that cannot search vectors returns none.
        """

    @abstractmethod
    def count_each(self, within: Clause, clauses: Sequence[Clause]) -> list[int]:
        """Count the entries that match `within` and each of the clauses."""

    @abstractmethod
    def pages_matching(self, entries: Sequence[str], clauses: Sequence[Clause]) -> list[set[int]]:
        """Tell which of these entries match each clause, by the numbers of their pages."""

    @abstractmethod
    def count_pages(self, clause: Clause) -> Count:
        """Count the matching entries and pages. The clause must match about `exact_up_to` entries or fewer."""

    @abstractmethod
    def entries_by_value(self, clause: Clause, facets: Sequence[str]) -> dict[str, dict[str, int]]:
        """Count the entries that have each of the facets' commonest values. The clause may match any number."""

    @abstractmethod
    def pages_by_value(self, clause: Clause, values: Mapping[str, Sequence[str]]) -> dict[str, dict[str, Count]]:
        """Count the entries and pages that have each value. A facet given with no values has its commonest counted."""

    @abstractmethod
    def pages_by_range(self, clause: Clause, ranges: Sequence[Range]) -> list[int]:
        """Count the pages in each of the ranges, which are all of one field."""

    @abstractmethod
    def frozen(self) -> AbstractContextManager["IndexReader"]:
        """Return a reader that sees no later write, for an answer that takes many requests."""


class SearchEngine(ABC):
    """A back end that holds named indexes."""

    address: str
    """Identifies the engine. It holds no password, so it can be shown."""
    format: int
    """The version of the fields of the indexes that it creates. An older index serves until it has been rebuilt."""
    finds_nearest = True

    def ping(self) -> None:  # noqa: B027
        """Raise `Unavailable` if the engine does not answer."""

    @abstractmethod
    def create(self, name: str) -> None: ...

    @abstractmethod
    def write(self, name: str, replacing: Sequence[str], entries: Iterable[IndexEntry]) -> None:
        """Replace the entries of the documents in `replacing`. On return the change is durable and searchable.

        Fields that an index of an older format lacks are left out.
        """

    @abstractmethod
    def reader(self, name: str) -> IndexReader: ...

    @abstractmethod
    def verify(self, name: str) -> None:
        """Raise `Unavailable` if the index is missing or damaged."""

    @abstractmethod
    def keep_only(self, name: str, former: Iterable[str]) -> None:
        """Make this index the live one, and delete the indexes that it replaces."""

    @abstractmethod
    def drop(self, name: str) -> None: ...


class IndexLost(Unavailable):
    def __init__(self, cause: str) -> None:
        super().__init__(
            _(
                "The search index is missing or damaged (%(cause)s). Nothing is lost: "
                "“hramba reindex” builds it again from the database."
            )
            % {"cause": cause}
        )
