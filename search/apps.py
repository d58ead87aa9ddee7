from ingest.jobs.registry import HrambaAppConfig, JobKind, OutboxConsumer


class SearchApp(HrambaAppConfig):
    name = "search"
    consumers = (OutboxConsumer("index", "search.indexing.indexer.index_documents", batch=1000),)
    jobs = (JobKind("reindex", "search.indexing.reindex.reindex_job"),)
    checks = ("search.indexing.health.check_index",)
