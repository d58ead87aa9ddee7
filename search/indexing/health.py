"""The health check of the search index."""

from django.utils.translation import gettext as _

from ingest.archive.models import Document
from ingest.exceptions import Refusal
from ingest.jobs.health import HealthCheck
from ingest.jobs.outbox import INDEX, pending
from search.engines import current_engine
from search.engines.clauses import EVERYTHING
from search.indexing.live_index import live_index


def check_index(*, thorough: bool = True) -> HealthCheck:
    """Check the index. `thorough` also verifies the embedded index's checksums, which is too slow for a probe."""
    try:
        engine = current_engine()
        engine.ping()
        index = live_index(engine)
        entries = engine.reader(index.name).count(EVERYTHING) if index else 0
        if index and thorough:
            engine.verify(index.name)
    except Refusal as refusal:
        return HealthCheck("index", False, str(refusal))
    waiting = pending(INDEX)[: None if thorough else 1].count()
    if not (entries or waiting) and Document.objects.exists():
        return HealthCheck(
            "index", False, _("The search index is empty, but the archive is not. Run “hramba reindex”.")
        )
    detail = _("On %(engine)s. Entries: %(entries)d. Changes that wait: %(waiting)d.")
    return HealthCheck("index", True, detail % {"engine": engine.address, "entries": entries, "waiting": waiting})
