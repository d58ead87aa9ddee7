from ingest.jobs.registry import HrambaAppConfig


class AccessApp(HrambaAppConfig):
    default = True
    name = "portal.access"
    label = "portal_access"
