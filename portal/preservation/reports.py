"""Checks and purges told together with the permanent links that they touch."""

from typing import Any

from ingest.archive.models import Capture
from ingest.preservation.models import Verification
from ingest.preservation.purge_plans import PurgePlan
from ingest.preservation.verification import captures_touched
from perma.links.lookup import links_touching
from perma.models import Link


def links_damaged(verification: Verification) -> list[Link]:
    if verification.sound or not (verification.latest and verification.file_id):
        return []
    return links_touching(captures_touched(verification).values_list("id", flat=True))


def links_purged(plan: PurgePlan) -> list[Link]:
    return links_touching([*plan.ids, *plan.revisits().values_list("id", flat=True)])


def findings_json(verification: Verification, findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """As ingest reports its errors: the offset is 0 where the whole file is meant."""
    return [
        {
            "file": verification.name,
            "offset": one["offset"] or 0,
            "message": f"{one['member']}: {one['message']}" if one["member"] else one["message"],
            "capture": one["capture"],
        }
        for one in findings
    ]


def plan_json(plan: PurgePlan) -> dict[str, Any]:
    return {
        "captures": [_capture_json(one) for one in plan.captures],
        "revisits": [_capture_json(one) for one in plan.revisits()],
        "same_content": [_capture_json(one) for one in plan.twins()],
        "links": [link.address for link in links_purged(plan)],
        "files": [file.name for file in plan.places],
        "files_outside": [file.path for file in plan.files_outside()],
    }


def _capture_json(capture: Capture) -> dict[str, str]:
    return {"id": capture.id, "url": capture.url, "timestamp": capture.timestamp}
