from ingest.jobs.kinds import WorkingApp


class AccessApp(WorkingApp):
    default = True
    name = "portal.access"
    label = "portal_access"
