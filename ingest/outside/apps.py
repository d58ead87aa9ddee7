from datetime import timedelta

from ingest.jobs.kinds import JobKind, WorkingApp


class OutsideApp(WorkingApp):
    default = True
    name = "ingest.outside"
    jobs = (
        JobKind("outside-harvest", "ingest.outside.origins.harvest_job"),
        JobKind("outside-daily", "ingest.outside.origins.harvest_daily", every=timedelta(days=1)),
    )
