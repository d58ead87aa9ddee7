from datetime import timedelta

from ingest.jobs.kinds import JobKind, WorkingApp


class PermaApp(WorkingApp):
    default = True
    name = "perma"
    jobs = (
        JobKind("snapshot", "perma.snapshots.orders.run", interactive=True),
        JobKind("batch-snapshot", "perma.snapshots.orders.run"),
        JobKind("settle-links", "perma.settling.run", every=timedelta(minutes=10)),
    )
    checks = ("perma.ledger.check",)
