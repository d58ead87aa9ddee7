from django.conf import settings

from ingest.jobs.registry import HrambaAppConfig, OutboxConsumer


class GraphApp(HrambaAppConfig):
    name = "ingest.describe.graph"
    consumers = (OutboxConsumer("rdf", "ingest.describe.graph.consumer.queue_graphs", after_enrichment=True),)
    checks = ("ingest.describe.graph.client.check",)
    daemons = () if settings.HRAMBA_RDF_URL else ("rdf",)
