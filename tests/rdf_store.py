"""The RDF store in the test's own process."""

import json

from ingest.describe.graph.loader import GraphLoader
from ingest.describe.graph.models import GraphUpdate
from ingest.describe.graph.protocol import SparqlRequest
from ingest.describe.graph.sparql import answer
from ingest.describe.records.policy_changes import announce_policy_changes
from ingest.jobs.outbox import drain, pending
from tests.installations import wait_for

TITLES = "SELECT ?t { ?page dc:title ?t } ORDER BY ?t"


class SyncedStore:
    def __init__(self, archive):
        self.archive, self.loader = archive, GraphLoader()

    def catch_up(self):
        self.loader.catch_up()
        self.archive.catch_up()
        while self.loader.step():
            pass

    def select(self, query=TITLES, **options):
        self.catch_up()
        return self.ask(query, **options)

    def ask(self, query=TITLES, **options):
        assert self.loader.is_current()
        reply = answer(self.loader.store.oxigraph, SparqlRequest(query, **options))
        return [term["value"] for row in json.loads(reply.body)["results"]["bindings"] for term in row.values()]


def wait_until_loaded():
    """Make the waiting graphs, as a worker would, and wait until the running store has loaded them."""
    announce_policy_changes()
    while pending("rdf").exists():
        drain("rdf")
    wait_for(lambda: not GraphUpdate.objects.exists())
