"""The job that redrafts pages after a change of a template or of the mappings."""

from collections.abc import Iterator, Sequence

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.archive.models import Document
from ingest.describe.extraction.models import StoredExtraction
from ingest.describe.extraction.saved_templates import saved_templates, with_descendants
from ingest.describe.extraction.url_patterns import matches, site_ending
from ingest.jobs.outbox import consumer_lock
from ingest.jobs.runner import RunningJob

BATCH = 25


def redraft(job: RunningJob, templates: Sequence[str] | None = None) -> dict[str, int]:
    """Redraft the pages that the named templates match or were last applied to. Without names, redraft all."""
    from ingest.describe.extraction.consumer import extract_documents

    if templates is None:
        ids = set(Document.objects.filter(kind=Document.Kind.HTML).values_list("id", flat=True))
    else:
        names, saved = with_descendants(templates), saved_templates()
        patterns = [pattern for name in names if name in saved for pattern in saved[name].patterns]
        ids = set(StoredExtraction.objects.filter(template__in=names).values_list("document_id", flat=True))
        ids.update(key for key, _url in matching(patterns, Document.objects.all()))
    ordered = sorted(ids)
    for done in range(0, len(ordered), BATCH):
        job.report(done, len(ordered))
        # The consumer, or another such job, may hold an older template: each rereads it under this lock.
        with consumer_lock("templates"):
            extract_documents(ordered[done : done + BATCH])
    job.report(len(ordered), len(ordered), _("The pages are redrafted."))
    return {"pages": len(ordered)}


def matching(patterns: Sequence[str], among: QuerySet[Document]) -> Iterator[tuple[str, str]]:
    """Yield the document id and URL of each web page that a pattern matches."""
    for ending in sorted({site_ending(pattern) for pattern in patterns}):
        own = [pattern for pattern in patterns if site_ending(pattern) == ending]
        exact = all("*" not in pattern.split("://")[-1].partition("/")[0] for pattern in own)
        pages = among.filter(Q(site=ending) if exact else Q(site__endswith=ending), kind=Document.Kind.HTML)
        for key, url in pages.values_list("id", "url").iterator():
            if any(matches(pattern, url) for pattern in own):
                yield key, url
