from datetime import timedelta

from ingest.jobs.registry import HrambaAppConfig, JobKind


class OperationsApp(HrambaAppConfig):
    name = "portal.operations"
    label = "portal_operations"
    jobs = (JobKind("watch", "portal.operations.watched_folders.poll_folders", every=timedelta(minutes=1)),)
    checks = tuple(
        f"portal.operations.health.check_{part}"
        for part in ("home", "database_thoroughly", "archive_files", "background_work", "addresses")
    )
