from ingest.jobs.kinds import WorkingApp


class ExtractionApp(WorkingApp):
    default = True
    name = "portal.extraction"
    label = "portal_extraction"
