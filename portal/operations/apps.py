from ingest.jobs.kinds import WorkingApp


class OperationsApp(WorkingApp):
    default = True
    name = "portal.operations"
    label = "portal_operations"
    checks = tuple(
        f"portal.operations.health.check_{part}" for part in ("home", "archive_files", "background_work", "addresses")
    )
