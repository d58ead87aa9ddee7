from ingest.jobs.kinds import WorkingApp


class WebApp(WorkingApp):
    default = True
    name = "ingest.web"
    checks = ("ingest.web.browser.check",)
