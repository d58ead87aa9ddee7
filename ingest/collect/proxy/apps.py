from ingest.jobs.registry import HrambaAppConfig


class ProxyApp(HrambaAppConfig):
    name = "ingest.collect.proxy"
    checks = ("ingest.collect.proxy.server.check",)
