"""What a purge takes from links: the titles that they copied from the purged pages."""

from typing import Any

from django.db.models import Q

from ingest.archive.models import Capture
from perma.models import FrozenCapture, Link


def clear_purged_titles(capture_ids: list[str], **_others: Any) -> None:
    """Receive `captures_purged`. A revisit's link loses its title too, since that came from the original."""
    revisits = Capture.objects.filter(original__in=capture_ids).values("id")
    gone = Q(capture_id__in=capture_ids) | Q(capture_id__in=revisits)
    showing = Link.objects.filter(code__in=FrozenCapture.objects.filter(gone).values("link"))
    showing.filter(gone | Q(rendered_id__in=capture_ids)).update(page_title="")
