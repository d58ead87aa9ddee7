from ingest.jobs.kinds import WorkingApp


class JobsApp(WorkingApp):
    default = True
    name = "ingest.jobs"
    checks = ("ingest.jobs.broker.check_broker",)
