"""What every engine stores and answers. Grouping, counting and ranking of pages are done once, above it."""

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
"""Terms in order, separated by spaces: each zone's lemmas, and its forms."""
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
    """Entries as columns. Scores are zero unless they were sorted by relevance."""

    references: Sequence[Any]
    scores: "NDArray[np.float64]"
    columns: dict[str, "NDArray[np.int64]"]


class IndexReader(ABC):
    """One index, open for the length of one search."""

    exact_up_to: int
    """How many matches can be fetched quickly enough to count their pages one by one."""

    @abstractmethod
    def count(self, clause: Clause) -> int: ...

    @abstractmethod
    def matches(self, clause: Clause, sort: Sort, limit: int) -> Matches: ...

    @abstractmethod
    def stored(self, references: Sequence[Any]) -> list[str | None]:
        """None for an entry that has gone since it matched."""

    @abstractmethod
    def aggregate(self, clause: Clause, aggregations: dict[str, Any]) -> dict[str, Any]:
        """Both engines take and answer `terms` and `cardinality` aggregations in Elasticsearch's JSON."""


class SearchEngine(ABC):
    """Holds indexes by name."""

    address: str
    """Tells engines apart, and can be shown: it holds no password."""

    def ping(self) -> None:  # noqa: B027
        """Raise `Unavailable` if the engine does not answer."""

    @abstractmethod
    def create(self, name: str) -> None: ...

    @abstractmethod
    def write(self, name: str, replacing: Sequence[str], entries: Iterable[IndexEntry]) -> None:
        """Drop the entries of the documents in `replacing` and add these, durably. They can be found on return."""

    @abstractmethod
    def reader(self, name: str) -> IndexReader: ...

    @abstractmethod
    def verify(self, name: str) -> None:
        """Raise `Unavailable` if the index is not whole."""

    @abstractmethod
    def keep_only(self, name: str, former: Iterable[str]) -> None:
        """This index is the live one from now on: delete those that it replaces."""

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
