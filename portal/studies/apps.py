from datetime import timedelta

from ingest.jobs.registry import HrambaAppConfig, JobKind


class StudiesApp(HrambaAppConfig):
    name = "portal.studies"
    label = "portal_studies"
    jobs = (
        JobKind("study", "portal.studies.jobs.study_job", short=True),
        JobKind("forget-studies", "portal.studies.jobs.delete_expired_results", every=timedelta(hours=1)),
    )
