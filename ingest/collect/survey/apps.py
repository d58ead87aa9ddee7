from django.utils.translation import gettext_lazy as _

from ingest.jobs.registry import HrambaAppConfig, JobKind
from ingest.pipeline.enrichment.registry import EnrichmentStep


class SurveyApp(HrambaAppConfig):
    name = "ingest.collect.survey"
    label = "harvest"
    jobs = (JobKind("harvest", "ingest.collect.survey.harvester.harvest_job"),)
    enrichment_steps = (
        EnrichmentStep(
            "placeholders", _("Finding parked pages"), "ingest.collect.survey.parked_pages.PlaceholdersStep", version=1
        ),
    )
