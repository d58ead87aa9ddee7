from ingest.jobs.kinds import WorkingApp


class OperationsApp(WorkingApp):
    default = True
    name = "portal.operations"
    label = "portal_operations"
