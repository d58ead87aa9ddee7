from ingest.jobs.kinds import WorkingApp


class MetadataApp(WorkingApp):
    default = True
    name = "ingest.metadata"
