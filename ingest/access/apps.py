from ingest.jobs.registry import HrambaAppConfig


class AccessApp(HrambaAppConfig):
    name = "ingest.access"
    label = "rules"
