"""The text by which a page or a site is classified, from what the viewer may read."""

from collections.abc import Sequence

from django.db.models.functions import Length

from classify.learning.texts import ClassifierText, merge_texts, text_of_stored
from ingest.access import Policy
from ingest.archive.models import Document, Resource
from ingest.describe.records.models import Site
from ingest.describe.records.sites import pages_of
from ingest.metadata.statements import from_json, title_of

SHORTEST_URLS = 20
SAMPLED_PAGES = 80
"""A site is classified by its pages with the shortest URLs, and by an even sample of all its pages."""


def texts_of(resources: Sequence[Resource], policy: Policy) -> dict[str, ClassifierText]:
    """Return the texts by resource id, leaving out the resources with nothing readable."""
    texts = _page_texts([resource.id for resource in resources if resource.kind == Resource.Kind.PAGE], policy)
    sites = [resource for resource in resources if resource.kind == Resource.Kind.SITE]
    for site in Site.objects.filter(resource__in=sites):
        pages = pages_of(site, policy, readable=True).values_list("id", flat=True)
        # Ids are hashes, so the first by id are a fair sample.
        sample = {*pages.order_by(Length("url"), "id")[:SHORTEST_URLS], *pages.order_by("id")[:SAMPLED_PAGES]}
        if found := _page_texts(sorted(sample), policy):
            title = title_of(from_json(site.draft))
            texts[site.resource_id] = merge_texts([found[key] for key in sorted(found)], title)
    return texts


def _page_texts(resource_ids: Sequence[str], policy: Policy) -> dict[str, ClassifierText]:
    newest = policy.newest_documents(resource_ids, readable=True)
    rows = Document.objects.filter(id__in=newest.values()).values_list("resource_id", "content")
    return {resource_id: text for resource_id, content in rows if (text := text_of_stored(content))}
