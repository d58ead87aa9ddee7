from datetime import timedelta

from ingest.jobs.kinds import JobKind, WorkingApp


class PreservationApp(WorkingApp):
    default = True
    name = "ingest.preservation"
    jobs = (
        JobKind("verify", "ingest.preservation.verifying.verify_job", every=timedelta(days=1)),
        JobKind("purge", "ingest.preservation.purging.purge_job", at_start=True),
    )
    checks = ("ingest.preservation.fixity.check",)
