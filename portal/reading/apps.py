from ingest.jobs.kinds import WorkingApp


class ReadingApp(WorkingApp):
    default = True
    name = "portal.reading"
    label = "portal_reading"
