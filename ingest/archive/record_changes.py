"""The announcement of a change to a resource's public record, when no document can stand for it."""

from collections.abc import Iterable

from ingest.jobs.outbox import announce

LISTINGS, RDF = "listings", "rdf"
"""The outbox consumers that publish records. They take the ids of resources as well as those of documents."""


def announce_records(resource_ids: Iterable[str], *, interactive: bool = False) -> None:
    """Have these pages' and sites' OAI-PMH headers and graphs renewed. Call it in the transaction that changes them."""
    announce(resource_ids, interactive=interactive, to=(LISTINGS, RDF))
