from ingest.jobs.registry import HrambaAppConfig


class ReadingApp(HrambaAppConfig):
    name = "portal.reading"
    label = "portal_reading"
