from ingest.jobs.kinds import WorkingApp


class ReplayApp(WorkingApp):
    default = True
    name = "portal.replay"
    label = "portal_replay"
    checks = ("perma.replay.wabac.check",)
