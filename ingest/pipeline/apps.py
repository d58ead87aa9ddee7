from datetime import timedelta

from ingest.jobs.registry import HrambaAppConfig, JobKind, OutboxConsumer
from ingest.pipeline.enrichment.registry import CONSUMER


class PipelineApp(HrambaAppConfig):
    name = "ingest.pipeline"
    jobs = (
        JobKind("ingest", "ingest.pipeline.jobs.ingest"),
        JobKind("reanalyse", "ingest.pipeline.jobs.reanalyse", at_start=True),
        JobKind(
            "enrichment-steps",
            "ingest.pipeline.enrichment.sweeps.keep_steps_current",
            every=timedelta(minutes=5),
            at_start=True,
        ),
    )
    consumers = (
        OutboxConsumer(CONSUMER, "ingest.pipeline.enrichment.consumer.enrich_documents", only_analysed=True, batch=200),
    )
    checks = ("ingest.pipeline.health.check_analyser",)
