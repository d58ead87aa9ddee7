"""The fields and interface that all engines share. Pages are grouped, counted and ranked in `search.results`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from ingest.exceptions import Unavailable
from search.engines.clauses import Clause

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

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
FACETS = ("site", "year", "language", "type", "collection", "udc")
"""Keywords whose values can be counted."""
NUMBERS = ("time", "first", "page", "span", "profile", "site_number")
COLUMNS = ("page", "span", "profile", "site_number")
"""The numbers that are read for every match."""


class Sort(StrEnum):
    RELEVANCE = "relevance"
    NEWEST = "newest"
    OLDEST = "oldest"


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """One document, as captured for one set of collections and one owner."""

    id: str
    streams: dict[str, str]
    keywords: dict[str, list[str]]
    numbers: dict[str, list[int]]
    stored: str


@dataclass(frozen=True, slots=True)
class Matches:
    """Matching entries, by column. Scores are zero unless the sort is by relevance."""

    references: Sequence[Any]
    scores: "NDArray[np.float64]"
    columns: dict[str, "NDArray[np.int64]"]


class IndexReader(ABC):
    """One index, open for the length of one search."""

    exact_up_to: int
    """The most matches that can be fetched quickly enough to count their pages exactly."""

    @abstractmethod
    def count(self, clause: Clause) -> int: ...

    @abstractmethod
    def matches(self, clause: Clause, sort: Sort, limit: int) -> Matches: ...

    @abstractmethod
    def stored(self, references: Sequence[Any]) -> list[str | None]:
        """Return each match's stored fields, or None for an entry that was deleted since it matched."""

    @abstractmethod
    def aggregate(self, clause: Clause, aggregations: dict[str, Any]) -> dict[str, Any]:
        """Run `terms` and `cardinality` aggregations. Request and response are in Elasticsearch's JSON."""


class SearchEngine(ABC):
    """A back end that holds named indexes."""

    address: str
    """Identifies the engine. It holds no password, so it can be shown."""

    def ping(self) -> None:  # noqa: B027
        """Raise `Unavailable` if the engine does not answer."""

    @abstractmethod
    def create(self, name: str) -> None: ...

    @abstractmethod
    def write(self, name: str, replacing: Sequence[str], entries: Iterable[IndexEntry]) -> None:
        """Replace the entries of the documents in `replacing`. On return the change is durable and searchable."""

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
