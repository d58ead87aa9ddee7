from ingest.jobs.kinds import WorkingApp


class CitingApp(WorkingApp):
    default = True
    name = "portal.citing"
    label = "portal_citing"
