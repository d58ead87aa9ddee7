from datetime import timedelta

from ingest.jobs.registry import HrambaAppConfig, JobKind, OutboxConsumer


class RecordsApp(HrambaAppConfig):
    name = "ingest.describe.records"
    label = "metadata"
    consumers = (
        OutboxConsumer("subjects", "ingest.describe.records.enrichment.enrich_drafts", only_analysed=True, batch=200),
        OutboxConsumer("listings", "ingest.describe.records.oai_headers.update_headers"),
    )
    jobs = (
        JobKind("frequencies", "ingest.describe.records.enrichment.renew_daily", every=timedelta(days=1)),
        JobKind("listings", "ingest.describe.records.oai_headers.refresh_all_headers"),
    )
