"""The outbox consumer that makes pages' and sites' graphs, on any worker, and queues them for the store."""

import logging
from collections.abc import Callable, Iterable, Sequence

from django.db import Error

from ingest.access import Policy
from ingest.archive.models import Resource
from ingest.archive.packing import pack
from ingest.archive.record_changes import RDF
from ingest.bulk import insert_rows
from ingest.describe.graph.models import GraphUpdate
from ingest.describe.graph.public_graphs import PublicGraph, page_graphs, site_graphs
from ingest.describe.records.models import Review, Site
from ingest.describe.records.policy_changes import followed_policy
from ingest.describe.records.resource_locks import resources_named, while_locked
from ingest.describe.records.site_drafts import redraft_sites
from ingest.describe.records.sites import sites_around
from ingest.jobs import outbox

logger = logging.getLogger(__name__)

GraphMaker = Callable[[Sequence[Resource], Policy], Iterable[PublicGraph]]


def queue_graphs(keys: list[str]) -> None:
    """Queue the graphs of these documents' pages, and of the pages and sites with these ids."""
    urgent = outbox.has_urgent(RDF)

    def queue_pages(locked: list[Resource]) -> None:
        _queue(locked, _made(page_graphs, locked), urgent)

    def queue_sites(locked: list[Resource]) -> None:
        _queue(locked, _made(site_graphs, locked), urgent)

    pages = [resource for resource in resources_named(keys) if resource.kind == Resource.Kind.PAGE]
    while_locked(pages, queue_pages)
    approved = Review.objects.filter(pk__in=sites_around(pages), state=Review.State.APPROVED)
    outbox.announce(approved.values_list("pk", flat=True), interactive=urgent, to=[RDF])
    sites = Site.objects.filter(pk__in=keys).select_related("resource")
    redraft_sites(sites.filter(resource__review__state=Review.State.APPROVED))
    for site in sites:
        while_locked([site.resource], queue_sites)


def _made(make: GraphMaker, resources: Sequence[Resource]) -> list[PublicGraph]:
    """Return the resources' graphs. One that cannot be made is left out, since SPARQL would wait for it for ever."""
    public = followed_policy()
    try:
        return list(make(resources, public))
    except (Error, OSError):
        raise
    except Exception:
        if len(resources) > 1:
            return [graph for resource in resources for graph in _made(make, [resource])]
        logger.exception("The graph of %s cannot be made, and is left out of the RDF store.", resources[0].url)
        return []


def _queue(resources: Sequence[Resource], graphs: Iterable[PublicGraph], urgent: bool) -> None:
    """Queue each resource's graph or, if it has none, its removal."""
    updates = {resource.id: ("", pack(b""), 0) for resource in resources}
    updates |= {graph.resource_id: (graph.name, pack(graph.quads), len(graph.quads)) for graph in graphs}
    older = GraphUpdate.objects.filter(resource_id__in=updates)
    if was_urgent := dict(older.values_list("resource_id", "urgent")):
        older.delete()
    rows = [(key, *update, urgent or was_urgent.get(key, False)) for key, update in updates.items()]
    insert_rows(GraphUpdate, ("resource_id", "name", "quads", "size", "urgent"), rows)
