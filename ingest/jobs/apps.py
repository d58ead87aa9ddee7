from ingest.jobs.registry import HrambaAppConfig


class JobsApp(HrambaAppConfig):
    name = "ingest.jobs"
    checks = ("ingest.jobs.broker.check_broker",)
