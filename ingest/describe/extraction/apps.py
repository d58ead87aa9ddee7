from ingest.jobs.registry import HrambaAppConfig, JobKind, OutboxConsumer


class ExtractionApp(HrambaAppConfig):
    name = "ingest.describe.extraction"
    jobs = (JobKind("redraft", "ingest.describe.extraction.redraft.redraft"),)
    consumers = (
        OutboxConsumer(
            "templates", "ingest.describe.extraction.consumer.extract_documents", only_analysed=True, batch=100
        ),
    )
