from django.utils.translation import gettext_lazy as _

from ingest.jobs.registry import HrambaAppConfig, JobKind
from ingest.pipeline.enrichment.registry import EnrichmentStep


class ExtractionApp(HrambaAppConfig):
    name = "ingest.describe.extraction"
    jobs = (JobKind("redraft", "ingest.describe.extraction.redraft.redraft", short=True),)
    enrichment_steps = (
        EnrichmentStep(
            "templates", _("Applying templates"), "ingest.describe.extraction.enrichment.TemplatesStep", version=1
        ),
    )
