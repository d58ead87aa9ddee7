from datetime import timedelta
from typing import Any

from ingest.jobs.registry import HrambaAppConfig, JobKind
from ingest.preservation.signals import captures_purged


class SurveyApp(HrambaAppConfig):
    name = "portal.survey"
    label = "portal_survey"
    jobs = (
        JobKind("survey", "portal.survey.reports.report_job"),
        JobKind(
            "forget-surveys", "portal.survey.reports.delete_outdated_reports", short=True, every=timedelta(hours=1)
        ),
    )

    def ready(self) -> None:
        captures_purged.connect(_on_purge)


def _on_purge(**details: Any) -> None:
    from portal.survey.reports import delete_reports

    delete_reports()
