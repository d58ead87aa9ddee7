from datetime import timedelta

from ingest.jobs.kinds import JobKind, WorkingApp


class StudiesApp(WorkingApp):
    default = True
    name = "portal.studies"
    label = "portal_studies"
    jobs = (
        JobKind("study", "portal.studies.waiting.study_job"),
        JobKind("forget-studies", "portal.studies.waiting.forget_results", every=timedelta(hours=1)),
    )
