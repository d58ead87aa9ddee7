from datetime import timedelta

from ingest.jobs.registry import HrambaAppConfig, JobKind


class ExtractionApp(HrambaAppConfig):
    name = "portal.extraction"
    label = "portal_extraction"
    jobs = (JobKind("scheduled-captures", "portal.extraction.schedules.capture_due", every=timedelta(minutes=5)),)
