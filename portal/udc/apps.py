from ingest.jobs.kinds import WorkingApp


class UdcApp(WorkingApp):
    default = True
    name = "portal.udc"
    label = "portal_udc"
