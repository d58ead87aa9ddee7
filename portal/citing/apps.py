from ingest.jobs.registry import HrambaAppConfig


class CitingApp(HrambaAppConfig):
    default = True
    name = "portal.citing"
    label = "portal_citing"
