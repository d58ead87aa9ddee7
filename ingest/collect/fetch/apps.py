from ingest.jobs.registry import HrambaAppConfig


class FetchApp(HrambaAppConfig):
    name = "ingest.collect.fetch"
    checks = ("ingest.collect.fetch.browser.check",)
