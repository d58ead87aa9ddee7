from ingest.jobs.registry import HrambaAppConfig


class UdcApp(HrambaAppConfig):
    default = True
    name = "portal.udc"
    label = "portal_udc"
