from datetime import timedelta

from ingest.jobs.registry import HrambaAppConfig, JobKind


class TimestampsApp(HrambaAppConfig):
    name = "perma.timestamps"
    jobs = (JobKind("timestamp", "perma.timestamps.stamping.stamp_job", every=timedelta(minutes=1), at_start=True),)
    checks = ("perma.timestamps.health.check_timestamps",)
    ledger_handlers = {"timestamp": "perma.timestamps.stamp_entries.apply_state"}

    def ready(self) -> None:
        from perma.links.link_entries import link_done
        from perma.timestamps.stamp_entries import await_stamp

        link_done.connect(await_stamp)
