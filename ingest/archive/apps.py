from ingest.jobs.registry import HrambaAppConfig


class ArchiveApp(HrambaAppConfig):
    name = "ingest.archive"
    checks = ("ingest.archive.ledger_files.check",)
    ledger_handlers = {"collection": "ingest.archive.collections.apply_state"}
