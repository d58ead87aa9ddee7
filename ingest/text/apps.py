from ingest.jobs.kinds import WorkingApp


class TextApp(WorkingApp):
    default = True
    name = "ingest.text"
    checks = ("ingest.text.health.check_analyser",)
