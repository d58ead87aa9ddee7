from ingest.jobs.kinds import JobKind, WorkingApp


class PreservationPagesApp(WorkingApp):
    default = True
    name = "portal.preservation"
    label = "portal_preservation"
    jobs = (JobKind("convert", "perma.replay.printing.convert_job"),)
