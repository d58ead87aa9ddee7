from django.conf import settings

from ingest.jobs.registry import HrambaAppConfig, OutboxConsumer


class GraphApp(HrambaAppConfig):
    name = "ingest.describe.graph"
    consumers = (OutboxConsumer("rdf", None, batch=200),)
    checks = ("ingest.describe.graph.client.check",)
    daemons = () if settings.HRAMBA_RDF_URL else ("rdf",)
