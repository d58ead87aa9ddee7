from ingest.jobs.registry import HrambaAppConfig


class JobsApp(HrambaAppConfig):
    default = True
    name = "ingest.jobs"
    checks = ("ingest.jobs.broker.check_broker",)
