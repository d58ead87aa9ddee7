"""What lists do when captures are purged, and when a snapshot is taken."""

from typing import Any

from perma.models import FrozenCapture, Link, ListEntry, SourceCheck, SourceList


def clear_purged_checks(capture_ids: list[str], **_others: Any) -> None:
    """Receive `captures_purged`: a check's difference quotes the purged page."""
    showing = FrozenCapture.objects.filter(capture_id__in=capture_ids).values("link")
    SourceCheck.objects.filter(link__in=showing).delete()


def separate_shared_routes(link: Link, **_others: Any) -> None:
    """Receive `snapshot_taken`."""
    from perma.lists.ordering import base_order, separate_routes  # Every command connects this, and few need those.

    if link.rendered_id:
        for source_list in SourceList.objects.filter(id__in=ListEntry.objects.filter(link=link).values("source_list")):
            separate_routes(list(source_list.entries.filter(link=link)), link, base_order(source_list))
