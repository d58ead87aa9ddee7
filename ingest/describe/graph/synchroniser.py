"""The synchronisation of the store with the database: one graph for each public page and approved site."""

import logging
import shutil
import sqlite3
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from django.db.models import Count, Max, QuerySet
from pyoxigraph import NamedNode, Quad, Store

from ingest.access import PUBLIC, Policy
from ingest.archive.models import Document, Resource
from ingest.describe.graph.graph_index import GraphEntry, GraphIndex
from ingest.describe.graph.public_graphs import PublicGraph, published_pages, published_site
from ingest.describe.records.models import Review, Site
from ingest.describe.records.sites import documents_of
from ingest.jobs.models import OutboxRow
from ingest.jobs.outbox import INTERACTIVE, announce, pending
from ingest.jobs.registry import consumers

logger = logging.getLogger(__name__)

LAYOUT = "v1"
"""Changing this makes every installation rebuild its store."""
BATCH = 500


class GraphSynchroniser:
    """The store's only writer, and its outbox consumer. Only one thread may call `step`."""

    def __init__(self, folder: Path) -> None:
        try:
            self._open(folder)
        except (RuntimeError, FileNotFoundError, sqlite3.DatabaseError) as error:
            logger.warning("The RDF store is damaged, and is made anew: %s", error)
            shutil.rmtree(folder)
            self._open(folder)
        self._policy_version = self._policy_file.read_text() if self._policy_file.exists() else ""
        self._sites_seen: object = None

    def _open(self, folder: Path) -> None:
        graphs, index = folder / f"graphs-{LAYOUT}", folder / f"contents-{LAYOUT}.sqlite3"
        if folder.exists() and not ((graphs / "CURRENT").exists() and index.exists()):
            shutil.rmtree(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self._index, self._policy_file = GraphIndex(index), folder / "policy"
        self.store = Store(graphs)

    def close(self) -> None:
        self._index.close()
        del self.store

    def is_current(self) -> bool:
        """Return whether the store reflects the current access policy and every interactive change."""
        if pending("rdf").filter(urgency=INTERACTIVE).exists():
            return False
        return self._policy_version == Policy.load(PUBLIC).version and self._sites_seen == _site_state()

    def step(self) -> bool:
        """Do one batch of work, and return whether there was any."""
        # The rows are read first, so that the policy is at least as new as they are.
        rows = list(pending("rdf").values_list("id", "document_id")[: consumers()["rdf"].batch])
        policy = Policy.load(PUBLIC)
        if policy.version != self._policy_version:
            self._apply_policy(policy)
            return True
        withdrawn = self._sync_pages({document_id for _id, document_id in rows}, policy) if rows else False
        if withdrawn or self._sites_seen != _site_state():
            self._sync_sites(policy)
        OutboxRow.objects.filter(id__in=[row[0] for row in rows]).delete()
        return bool(rows)

    def _apply_policy(self, policy: Policy) -> None:
        """Remove at once what the policy restricts, and queue in the outbox what it opens."""
        self._policy_version = ""
        self._policy_file.unlink(missing_ok=True)
        for entries in self._index.pages(BATCH):
            newest = policy.newest_documents([entry.resource_id for entry in entries], readable=True)
            self._withdraw([entry for entry in entries if newest.get(entry.resource_id) != entry.origin])
        readable = policy.documents(readable=True).order_by("id").values_list("id", "resource_id")
        last = ""
        while batch := list(readable.filter(id__gt=last)[:BATCH]):
            announce((key for key, resource_id in batch if not self._index.of_resource(resource_id)), to=["rdf"])
            last = batch[-1][0]
        self._sync_sites(policy)
        self._policy_file.write_text(policy.version)
        self._policy_version = policy.version

    def _sync_pages(self, document_ids: set[str], policy: Policy) -> bool:
        """Update the graphs of these documents' pages, and return whether any graph was removed."""
        resource_ids = set(Document.objects.filter(id__in=document_ids).values_list("resource_id", flat=True))
        resource_ids |= {entry.resource_id for key in document_ids for entry in self._index.of_document(key)}
        pages = published_pages(resource_ids, policy)
        stored = [entry for key in resource_ids for entry in self._index.of_resource(key)]
        staying = {page.entry[:2] for page in pages}
        leaving = [entry for entry in stored if entry[:2] not in staying]
        self._withdraw(leaving)
        self._publish(pages)
        return bool(leaving)

    def _sync_sites(self, policy: Policy) -> None:
        """Update the sites' graphs. A site has no document, so no outbox row announces it."""
        state = _site_state()
        sites = Site.objects.filter(resource__in=_approved_sites()).select_related("resource")
        shown = {site.pk: site.resource for site in sites if documents_of(site, policy, readable=True).exists()}
        stored = {entry.resource_id: entry for entry in self._index.sites()}
        self._withdraw([entry for key, entry in stored.items() if key not in shown])
        origins = {key: entry.origin for key, entry in stored.items()}
        stale = [resource for key, resource in shown.items() if origins.get(key) != resource.changed_at.isoformat()]
        self._publish([published_site(resource) for resource in stale])
        self._sites_seen = state

    def _publish(self, graphs: Sequence[PublicGraph]) -> None:
        # A graph is indexed before it is stored and until it is removed, so that a crash leaves none unindexed.
        self._index.put(graph.entry for graph in graphs)
        for graph in graphs:
            name = NamedNode(graph.entry.graph)
            stored = set(self.store.quads_for_pattern(None, None, None, name))
            wanted = {Quad(triple.subject, triple.predicate, triple.object, name) for triple in graph.triples}
            # Only the difference is written, so a query never finds a page missing while it is renewed.
            for quad in stored - wanted:
                self.store.remove(quad)
            self.store.extend(wanted - stored)
        if graphs:
            self.store.flush()

    def _withdraw(self, entries: Sequence[GraphEntry]) -> None:
        for entry in entries:
            self.store.remove_graph(NamedNode(entry.graph))
        if entries:
            self.store.flush()
            self._index.drop(entries)


def _approved_sites() -> QuerySet[Resource]:
    return Resource.objects.filter(site__isnull=False, review__state=Review.State.APPROVED)


def _site_state() -> dict[str, int | datetime | None]:
    return _approved_sites().aggregate(Count("id"), Max("changed_at"))
