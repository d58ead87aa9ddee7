from datetime import timedelta
from typing import Any

from django.utils.translation import gettext_lazy as _

from ingest.jobs.registry import HrambaAppConfig, JobKind, OutboxConsumer
from ingest.pipeline.enrichment.registry import EnrichmentStep
from ingest.preservation.signals import captures_purged

STEPS = "ingest.describe.records.enrichment"


class RecordsApp(HrambaAppConfig):
    name = "ingest.describe.records"
    label = "metadata"
    consumers = (
        OutboxConsumer("listings", "ingest.describe.records.oai_headers.update_headers", after_enrichment=True),
    )
    jobs = (
        JobKind("frequencies", f"{STEPS}.renew_daily", every=timedelta(days=1), at_start=True),
        JobKind(
            "listings",
            "ingest.describe.records.policy_changes.follow_policy",
            short=True,
            every=timedelta(minutes=1),
            at_start=True,
        ),
    )
    enrichment_steps = (
        EnrichmentStep("subjects", _("Drafting subjects"), f"{STEPS}.SubjectsStep", version=2),
        EnrichmentStep("links", _("Drafting relations"), f"{STEPS}.LinksStep", version=1),
    )

    def ready(self) -> None:
        captures_purged.connect(_on_purge)


def _on_purge(documents: list[Any], **details: Any) -> None:
    from ingest.describe.records.purged_values import drop_purged_values

    drop_purged_values(documents)
