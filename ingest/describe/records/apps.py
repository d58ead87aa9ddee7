from datetime import timedelta
from typing import Any

from ingest.jobs.registry import HrambaAppConfig, JobKind, OutboxConsumer
from ingest.preservation.signals import captures_purged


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

    def ready(self) -> None:
        captures_purged.connect(_on_purge)


def _on_purge(documents: list[Any], **details: Any) -> None:
    from ingest.describe.records.purged_values import drop_purged_values

    drop_purged_values(documents)
