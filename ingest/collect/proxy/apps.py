from ingest.jobs.registry import HrambaAppConfig


class ProxyApp(HrambaAppConfig):
    default = True
    name = "ingest.collect.proxy"
    checks = ("ingest.collect.proxy.server.check",)
