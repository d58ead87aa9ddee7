from ingest.jobs.registry import HrambaAppConfig


class SummariesApp(HrambaAppConfig):
    name = "ingest.summaries"
