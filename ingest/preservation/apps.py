from datetime import timedelta

from ingest.jobs.registry import HrambaAppConfig, JobKind


class PreservationApp(HrambaAppConfig):
    name = "ingest.preservation"
    jobs = (
        JobKind("recover", "ingest.preservation.recovery.recover_job", at_start=True),
        JobKind("verify", "ingest.preservation.verification.verify_job", every=timedelta(days=1)),
        JobKind("reverify", "ingest.preservation.verification.reverify_job", every=timedelta(minutes=1)),
        JobKind("purge", "ingest.preservation.purge.purge_job", at_start=True),
    )
    checks = ("ingest.preservation.fixity.check",)
    ledger_handlers = {"rule": "ingest.access.rule_entries.apply_state"}
