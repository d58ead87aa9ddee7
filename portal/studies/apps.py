from ingest.jobs.kinds import WorkingApp


class StudiesApp(WorkingApp):
    default = True
    name = "portal.studies"
    label = "portal_studies"
