from datetime import timedelta

from ingest.jobs.kinds import JobKind, WorkingApp


class PermaApp(WorkingApp):
    default = True
    name = "perma"
    jobs = (
        JobKind("snapshot", "perma.snapshots.orders.snapshot_job", interactive=True),
        JobKind("batch-snapshot", "perma.snapshots.orders.snapshot_job"),
        JobKind("reconcile", "perma.settling.reconcile_job", every=timedelta(hours=6), at_start=True),
    )
    checks = ("perma.ledger.check",)
