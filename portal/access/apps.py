from ingest.jobs.registry import HrambaAppConfig


class AccessApp(HrambaAppConfig):
    name = "portal.access"
    label = "portal_access"
