from django.conf import settings
from django.utils.translation import gettext_lazy as _

from ingest.jobs.registry import HrambaAppConfig, JobKind
from ingest.pipeline.enrichment.registry import EnrichmentStep

STEP = "vectors"
STEP_VERSION = 1


class MeaningApp(HrambaAppConfig):
    name = "search.meaning"
    jobs = (JobKind("embedding-model", "search.meaning.enrichment.follow_setting", at_start=True),)
    checks = ("search.meaning.health.check_meaning",)

    @property
    def daemons(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("embedder",) if settings.HRAMBA_EMBEDDING_MODEL else ()

    @property
    def enrichment_steps(self) -> tuple[EnrichmentStep, ...]:
        """The step's version holds the model's key, so another model has all pages embedded again."""
        from search.meaning.model_folder import model_key

        if not (key := model_key()):
            return ()
        version = int(key[:7], 16) + STEP_VERSION
        return (
            EnrichmentStep(STEP, _("Making vectors for meaning"), "search.meaning.enrichment.VectorsStep", version),
        )
