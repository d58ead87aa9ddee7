from typing import Any

from django.utils.translation import gettext_lazy as _

from ingest.jobs.registry import HrambaAppConfig, JobKind
from ingest.pipeline.enrichment.registry import EnrichmentStep
from ingest.preservation.signals import captures_purged


class ClassifyApp(HrambaAppConfig):
    name = "classify"
    jobs = (
        JobKind("udc-train", "classify.udc.trainer.train"),
        JobKind("udc-redraft", "classify.udc.drafts.redraft_all", short=True),
        JobKind("udc-examples", "classify.udc.examples.renew_examples"),
        JobKind("udc-propose", "classify.udc.proposals.propose_all"),
    )
    enrichment_steps = (
        EnrichmentStep(
            "classes",
            _("Suggesting UDC classes"),
            "classify.udc.drafts.ClassesStep",
            version=1,
            after=("placeholders",),
        ),
    )
    checks = ("classify.udc.current_classifier.check_model",)

    def ready(self) -> None:
        captures_purged.connect(_on_purge)


def _on_purge(documents: list[Any], **details: Any) -> None:
    from classify.udc.examples import drop_purged_examples

    drop_purged_examples(documents)
