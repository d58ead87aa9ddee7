from ingest.jobs.registry import HrambaAppConfig


class CitingApp(HrambaAppConfig):
    name = "portal.citing"
    label = "portal_citing"
