from ingest.jobs.kinds import JobKind, WorkingApp


class ArchiveApp(WorkingApp):
    default = True
    name = "ingest.archive"
    jobs = (
        JobKind("ingest", "ingest.archive.jobs.ingest"),
        JobKind("recover", "ingest.archive.jobs.recover", at_start=True),
        JobKind("reanalyse", "ingest.archive.jobs.reanalyse", at_start=True),
    )
