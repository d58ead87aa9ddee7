"""The messages, paths and token that the store's process and its clients share."""

from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal

MAX_QUERY = 20_000
MAX_GRAPHS = 100
SOLUTION_TYPES = (
    "application/sparql-results+json",
    "application/sparql-results+xml",
    "text/csv",
    "text/tab-separated-values",
)
GRAPH_TYPES = ("text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json")


@dataclass(frozen=True, slots=True)
class SparqlRequest:
    query: str
    solution_type: str = SOLUTION_TYPES[0]
    """The media type wanted if the query turns out to be a SELECT or an ASK."""
    graph_type: str = GRAPH_TYPES[0]
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()

    def check(self) -> None:
        if not self.query.strip():
            raise Refusal(_("The query is empty."))
        if len(self.query) > MAX_QUERY:
            raise Refusal(_("A query can have at most %d characters.") % MAX_QUERY)
        if len(self.default_graphs) + len(self.named_graphs) > MAX_GRAPHS:
            raise Refusal(_("A query can name at most %d graphs.") % MAX_GRAPHS)


@dataclass(frozen=True, slots=True)
class SparqlResponse:
    media_type: str
    body: bytes


def folder() -> Path:
    return Path(settings.HRAMBA_HOME) / "derived" / "rdf"


def address_file() -> Path:
    """Return the file in which the store writes its URL, since it may choose its own port."""
    return folder().with_name("rdf-address")


def authorization_header() -> str:
    """Return the bearer token that admits only this installation's portal, which enforces the rate limits."""
    return f"Bearer {salted_hmac('rdf-store', '', algorithm='sha256').hexdigest()}"
