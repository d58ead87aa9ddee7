"""The job that redrafts pages after a change of a template or of the mappings."""

from collections.abc import Iterator, Sequence

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.archive.fields import begins_with
from ingest.archive.models import Document, Resource
from ingest.describe.extraction.models import StoredExtraction
from ingest.describe.extraction.saved_templates import saved_templates, with_descendants
from ingest.describe.extraction.url_patterns import domain_of_pattern, matches, site_ending
from ingest.jobs.outbox import drain
from ingest.jobs.runner import RunningJob
from ingest.pipeline.enrichment import sweeps
from ingest.pipeline.enrichment.registry import CONSUMER
from ingest.summaries.totals import document_count
from ingest.warc.urls import url_key

STEP = "templates"
BATCH = 400
"""Pages go ahead of a crawl's backlog, so only a few are queued at a time."""


def redraft(job: RunningJob, templates: Sequence[str] | None = None) -> dict[str, int]:
    """Redraft the pages that the named templates match or were last applied to. Without names, redraft all."""
    if templates is None:
        total = document_count()
        sweeps.redo_all(STEP)
        sweeps.finish_sweep(STEP, lambda done, whole: job.report(total * done // whole, total))
    else:
        ids = sorted(_pages_of(with_descendants(templates)))
        total = len(ids)
        for done in range(0, total, BATCH):
            job.report(done, total)
            sweeps.redo(STEP, ids[done : done + BATCH], interactive=True)
            drain(CONSUMER, interactive=True)
    job.report(total, total, _("The pages are redrafted."))
    return {"pages": total}


def _pages_of(names: set[str]) -> set[str]:
    saved = saved_templates()
    patterns = [pattern for name in names if name in saved for pattern in saved[name].patterns]
    applied = StoredExtraction.objects.filter(template__in=names).values_list("document_id", flat=True)
    return {*applied, *(key for key, _url in matching(patterns, Document.objects.all()))}


def matching(patterns: Sequence[str], among: QuerySet[Document]) -> Iterator[tuple[str, str]]:
    """Yield the document id and URL of each web page that a pattern matches."""
    for ending in sorted({site_ending(pattern) for pattern in patterns}):
        own = [pattern for pattern in patterns if site_ending(pattern) == ending]
        exact = all("*" not in pattern.split("://")[-1].partition("/")[0] for pattern in own)
        pages = among.filter(Q(site=ending) if exact else _under(ending, own), kind=Document.Kind.HTML)
        for key, url in pages.values_list("id", "url").iterator():
            if any(matches(pattern, url) for pattern in own):
                yield key, url


def _under(ending: str, patterns: Sequence[str]) -> Q:
    """Match the documents whose site has this ending. The keys of the patterns' domain spare a scan of all others."""
    domain = min(map(domain_of_pattern, patterns), key=len)
    resources = Resource.objects.filter(begins_with(url_key(f"http://{domain}/").partition(")")[0]))
    return Q(site__endswith=ending) & (Q(resource__in=resources) if domain else Q())
