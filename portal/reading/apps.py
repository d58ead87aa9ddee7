from ingest.jobs.registry import HrambaAppConfig


class ReadingApp(HrambaAppConfig):
    default = True
    name = "portal.reading"
    label = "portal_reading"
