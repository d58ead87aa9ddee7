"""The text by which a page or a site is classed, as far as the viewer may read it."""

from collections.abc import Sequence

from django.db.models.functions import Length

from classify.learning.texts import ClassifierText, text_of_stored, together
from ingest.access import Policy
from ingest.archive.models import Document, Resource
from ingest.describe.records.models import Site
from ingest.describe.records.sites import pages_of
from ingest.metadata.statements import from_json, title_of

NEAREST_THE_FRONT = 20
SPREAD = 80
"""A site is judged by its pages with the shortest addresses, and by so many from all over it."""


def texts_of(resources: Sequence[Resource], policy: Policy) -> dict[str, ClassifierText]:
    """By resource id. One with nothing readable is left out."""
    texts = _page_texts([resource.id for resource in resources if resource.kind == Resource.Kind.PAGE], policy)
    for site in Site.objects.filter(resource__in=[one for one in resources if one.kind == Resource.Kind.SITE]):
        pages = pages_of(site, policy, readable=True).values_list("id", flat=True)
        # Ids are hashes, so the first by id are a fair sample.
        sample = {*pages.order_by(Length("url"), "id")[:NEAREST_THE_FRONT], *pages.order_by("id")[:SPREAD]}
        if found := _page_texts(sorted(sample), policy):
            texts[site.resource_id] = together([found[key] for key in sorted(found)], title_of(from_json(site.draft)))
    return texts


def _page_texts(resource_ids: Sequence[str], policy: Policy) -> dict[str, ClassifierText]:
    newest = policy.newest_documents(resource_ids, readable=True)
    rows = Document.objects.filter(id__in=newest.values()).values_list("resource_id", "content")
    return {resource_id: text for resource_id, content in rows if (text := text_of_stored(content))}
