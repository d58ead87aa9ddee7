from datetime import timedelta
from typing import Any

from django.db.models.signals import post_migrate

from ingest.archive.signals import pages_changed
from ingest.jobs.registry import HrambaAppConfig, JobKind


class SummariesApp(HrambaAppConfig):
    name = "ingest.summaries"
    jobs = (
        JobKind(
            "recount", "ingest.summaries.recounts.recount_job", short=True, every=timedelta(minutes=1), at_start=True
        ),
    )

    def ready(self) -> None:
        pages_changed.connect(_on_change)
        post_migrate.connect(_on_migration, sender=self)


def _on_change(resource_ids: set[str], **details: Any) -> None:
    from ingest.summaries.page_shares import count_pages

    count_pages(resource_ids)


def _on_migration(**details: Any) -> None:
    """Count an archive that has no summaries yet. That takes today's models, so all migrations must have run."""
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from ingest.summaries.counted_rules import counted_stamp
    from ingest.summaries.recounts import recount_archive

    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()) and counted_stamp() is None:
        recount_archive()
