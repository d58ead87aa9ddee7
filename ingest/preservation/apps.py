from datetime import timedelta

from ingest.jobs.registry import HrambaAppConfig, JobKind


class PreservationApp(HrambaAppConfig):
    name = "ingest.preservation"
    jobs = (
        JobKind("verify", "ingest.preservation.verification.verify_job", every=timedelta(days=1)),
        JobKind("purge", "ingest.preservation.purge.purge_job", at_start=True),
    )
    checks = ("ingest.preservation.fixity.check",)
