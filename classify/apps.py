from typing import Any

from ingest.jobs.registry import HrambaAppConfig, JobKind, OutboxConsumer
from ingest.preservation.signals import captures_purged


class ClassifyApp(HrambaAppConfig):
    name = "classify"
    jobs = (
        JobKind("udc-train", "classify.udc.trainer.train"),
        JobKind("udc-redraft", "classify.udc.drafts.redraft_all"),
        JobKind("udc-examples", "classify.udc.examples.renew_examples"),
        JobKind("udc-propose", "classify.udc.proposals.propose_all"),
    )
    consumers = (OutboxConsumer("udc", "classify.udc.drafts.draft_classes", only_analysed=True, batch=200),)
    checks = ("classify.udc.current_classifier.check_model",)

    def ready(self) -> None:
        captures_purged.connect(_on_purge)


def _on_purge(documents: list[Any], **details: Any) -> None:
    from classify.udc.examples import drop_purged_examples

    drop_purged_examples(documents)
