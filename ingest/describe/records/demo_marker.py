"""The mark by which the demo's made-up pages are known, whatever their collection is called."""

from django.db.models import Exists, OuterRef, QuerySet

from ingest.archive.models import ArchiveFile, Collection, Volume

DEMO_DESCRIPTION = (
    "Pet izmišljenih spletišč, zajetih v letih 2021–2025. Five made-up sites, captured from 2021 to 2025."
)
"""The description in the warcinfo record of the demo's file. Every release has written it, so it must stay."""


def demo_volumes() -> QuerySet[Volume]:
    return Volume.objects.filter(crawl__description=DEMO_DESCRIPTION)


def demo_collections() -> QuerySet[Collection]:
    """Return the collections that hold the demo and nothing else."""
    files = demo_volumes().values("file")
    others = ArchiveFile.objects.filter(collections=OuterRef("pk")).exclude(id__in=files)
    return Collection.objects.filter(~Exists(others), files__in=files)
