from datetime import timedelta

from ingest.jobs.registry import HrambaAppConfig, JobKind


class PermaApp(HrambaAppConfig):
    name = "perma"
    jobs = (
        JobKind("snapshot", "perma.snapshots.snapshot_jobs.snapshot_job", interactive=True),
        JobKind("batch-snapshot", "perma.snapshots.snapshot_jobs.snapshot_job", short=True),
        JobKind("reconcile", "perma.links.reconcile.reconcile_job", every=timedelta(hours=6), at_start=True),
        JobKind("list-check", "perma.lists.checks.check_job", short=True),
        JobKind("monthly-list-checks", "perma.lists.checks.monthly_job", every=timedelta(hours=1)),
        JobKind("expire-drafts", "perma.papers.drafts.expire_job", every=timedelta(hours=6)),
    )
    checks = ("perma.evidence.keys.check",)
    ledger_handlers = {
        "link": "perma.links.link_entries.apply_entry",
        "list": "perma.lists.publication_entries.apply_publication",
    }

    def ready(self) -> None:
        from ingest.preservation.signals import captures_purged, file_removed
        from perma.evidence.package_cache import clear_cache
        from perma.links.purged_titles import clear_purged_titles
        from perma.lists.receivers import clear_checks_without_copy, clear_purged_checks, separate_shared_routes
        from perma.snapshots.signals import snapshot_taken

        captures_purged.connect(clear_purged_titles)
        captures_purged.connect(clear_purged_checks)
        file_removed.connect(clear_cache)
        file_removed.connect(clear_checks_without_copy)
        snapshot_taken.connect(separate_shared_routes)
