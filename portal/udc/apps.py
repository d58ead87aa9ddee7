from ingest.jobs.registry import HrambaAppConfig


class UdcApp(HrambaAppConfig):
    name = "portal.udc"
    label = "portal_udc"
