from typing import Any

from django.conf import settings

from ingest.jobs.registry import HrambaAppConfig, JobKind, OutboxConsumer
from ingest.preservation.signals import captures_purged


class SearchApp(HrambaAppConfig):
    name = "search"
    consumers = (
        OutboxConsumer(
            "index",
            "search.indexing.indexer.index_documents",
            batch=1000,
            has_one_writer=lambda: not settings.HRAMBA_SEARCH_URL,
        ),
    )
    jobs = (
        JobKind("reindex", "search.indexing.reindex.reindex_job"),
        JobKind("reindex-slice", "search.indexing.reindex.slice_job"),
        JobKind("index-format", "search.indexing.reindex.upgrade_job", at_start=True),
    )
    checks = ("search.indexing.health.check_index",)

    def ready(self) -> None:
        captures_purged.connect(_on_purge)


def _on_purge(documents: list[Any], **details: Any) -> None:
    from search.indexing.purged_words import note_purged_words

    note_purged_words(documents)
