from django.db.models.signals import post_migrate

from ingest.archive.pattern_indexes import drop_pattern_indexes
from ingest.jobs.registry import HrambaAppConfig


class ArchiveApp(HrambaAppConfig):
    name = "ingest.archive"
    checks = ("ingest.archive.ledger_chain.check",)
    ledger_handlers = {"collection": "ingest.archive.collections.apply_state"}

    def ready(self) -> None:
        post_migrate.connect(drop_pattern_indexes, sender=self)
