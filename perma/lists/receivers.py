"""What lists do when captures are purged or removed, and when a snapshot is taken."""

from typing import Any

from django.db.models import Exists, OuterRef

from ingest.archive.models import Capture
from perma.models import FrozenCapture, Link, ListEntry, SourceCheck, SourceList


def clear_purged_checks(capture_ids: list[str], resource_ids: list[str], **_others: Any) -> None:
    """Receive `captures_purged`. A difference quotes the copy and the live page, and either may be purged."""
    versions = Capture.objects.filter(document__resource__in=resource_ids).values("id")
    for ids in (capture_ids, versions):
        SourceCheck.objects.filter(link__in=FrozenCapture.objects.filter(capture_id__in=ids).values("link")).delete()


def clear_checks_without_copy(**_others: Any) -> None:
    """Receive `file_removed`: a difference quotes a copy that was deleted."""
    SourceCheck.objects.filter(~Exists(Capture.objects.filter(id=OuterRef("link__capture_id")))).delete()


def separate_shared_routes(link: Link, **_others: Any) -> None:
    """Receive `snapshot_taken`."""
    from perma.lists.ordering import base_order, separate_routes  # Every command connects this, and few need those.

    if link.rendered_id:
        for source_list in SourceList.objects.filter(id__in=ListEntry.objects.filter(link=link).values("source_list")):
            separate_routes(list(source_list.entries.filter(link=link)), link, base_order(source_list))
