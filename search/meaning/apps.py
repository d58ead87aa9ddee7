from ingest.jobs.registry import HrambaAppConfig


class MeaningApp(HrambaAppConfig):
    name = "search.meaning"
