from ingest.jobs.registry import HrambaAppConfig


class ReplayApp(HrambaAppConfig):
    name = "portal.replay"
    label = "portal_replay"
    checks = ("perma.replay.wabac.check",)
