from ingest.jobs.registry import HrambaAppConfig


class ReplayApp(HrambaAppConfig):
    default = True
    name = "portal.replay"
    label = "portal_replay"
    checks = ("perma.replay.wabac.check",)
