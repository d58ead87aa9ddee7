"""The health check of search by meaning."""

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.jobs.health import HealthCheck
from ingest.jobs.locks import is_held
from ingest.pipeline.enrichment.progress import step_progress
from search.engines import current_engine
from search.meaning.apps import STEP
from search.meaning.embedder import embed, running_port
from search.meaning.manifest import Purpose
from search.meaning.model_folder import is_prepared, model_key, require_libraries


def check_meaning() -> HealthCheck:
    name = _("meaning")
    if not model_key():
        return HealthCheck(name, True, _("Off. The extra “meaning” and HRAMBA_EMBEDDING_MODEL turn it on."))
    [progress] = (own for own in step_progress() if own.step.name == STEP)
    try:
        require_libraries()
        if not is_prepared():
            advice = _("The model is not ready. “hramba embedder --prepare” fetches it, or says why it cannot.")
            return HealthCheck(name, False, f"{advice} {progress.last_error}".strip())
        embed(["arhiv"], Purpose.QUERY)
    except Refusal as refusal:
        return HealthCheck(name, False, str(refusal))
    notes = []
    if progress.percent < 100 or progress.failures:
        waiting = _("Done: %(percent)d%%. Failed documents: %(failures)d. “hramba catchup” does the rest.")
        notes.append(waiting % {"percent": progress.percent, "failures": progress.failures})
    if not current_engine().finds_nearest:
        notes.append(_("OpenSearch’s k-NN plug-in is not used: vectors only rerank the pages that the words find."))
    if is_held("scheduler") and not running_port():
        notes.append(_("No “hramba embedder” runs on this machine. A web server here searches by words alone."))
    detail = " ".join([f"{settings.HRAMBA_EMBEDDING_MODEL}.", *(notes or [_("All pages have their vectors.")])])
    return HealthCheck(name, not notes, detail, optional=True)
