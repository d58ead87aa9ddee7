from datetime import timedelta

from ingest.jobs.kinds import JobKind, WorkingApp


class PermaApp(WorkingApp):
    default = True
    name = "perma"
    jobs = (
        JobKind("snapshot", "perma.snapshots.orders.run", interactive=True),
        JobKind("batch-snapshot", "perma.snapshots.orders.run"),
        JobKind("reconcile", "perma.settling.run", every=timedelta(hours=6), at_start=True),
    )
    checks = ("perma.ledger.check",)
