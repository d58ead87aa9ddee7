"""What a purge takes from lists: the checks, whose differences quote the purged pages."""

from typing import Any

from perma.models import FrozenCapture, SourceCheck


def clear_purged_checks(capture_ids: list[str], **_others: Any) -> None:
    """Receive `captures_purged`."""
    showing = FrozenCapture.objects.filter(capture_id__in=capture_ids).values("link")
    SourceCheck.objects.filter(link__in=showing).delete()
