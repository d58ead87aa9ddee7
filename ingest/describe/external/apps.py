from datetime import timedelta

from ingest.jobs.registry import HrambaAppConfig, JobKind


class ExternalApp(HrambaAppConfig):
    name = "ingest.describe.external"
    label = "outside"
    jobs = (
        JobKind("outside-harvest", "ingest.describe.external.origins.harvest_job"),
        JobKind("outside-daily", "ingest.describe.external.origins.harvest_daily", every=timedelta(days=1)),
    )
