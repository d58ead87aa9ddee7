"""Reports of fixity checks and purges, with the permanent links that they affect."""

from typing import Any

from django.utils.translation import gettext as _

from ingest.archive import ledger_chain
from ingest.archive.models import Capture
from ingest.archive.storage import stored_path
from ingest.preservation.models import Verification
from ingest.preservation.purge_plans import PurgePlan
from ingest.preservation.verification import affected_captures
from perma.links.lookup import links_showing
from perma.models import Link
from perma.timestamps.integrity import damaged_stamp_files


def links_damaged(verification: Verification) -> list[Link]:
    if verification.sound or not (verification.latest and verification.file_id):
        return []
    return links_showing(affected_captures(verification).values_list("id", flat=True))


def links_purged(plan: PurgePlan) -> list[Link]:
    return links_showing([*plan.ids, *plan.revisits().values_list("id", flat=True)])


def findings_json(verification: Verification, findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return findings in the format of ingest errors. Offset 0 stands for the whole file."""
    return [
        {
            "file": verification.name,
            "offset": finding["offset"] or 0,
            "message": f"{finding['member']}: {finding['message']}" if finding["member"] else finding["message"],
            "capture": finding["capture"],
        }
        for finding in findings
    ]


def ledger_findings_json() -> list[dict[str, Any]]:
    """Check the ledger's chain and the time stamps' files, and return the findings in the same format."""
    found = [
        (stored_path(finding.place.path), finding.place.offset, str(finding))
        for finding in ledger_chain.audit().findings
    ]
    found += [(str(path), 0, _("This file of a time stamp is missing or damaged.")) for path in damaged_stamp_files()]
    return [{"file": file, "offset": offset, "message": message, "capture": ""} for file, offset, message in found]


def plan_json(plan: PurgePlan) -> dict[str, Any]:
    return {
        "captures": [_capture_json(capture) for capture in plan.captures],
        "revisits": [_capture_json(capture) for capture in plan.revisits()],
        "same_content": [_capture_json(capture) for capture in plan.twins()],
        "links": [link.address for link in links_purged(plan)],
        "files": [file.name for file in plan.places],
        "files_outside": [file.path for file in plan.files_outside()],
    }


def _capture_json(capture: Capture) -> dict[str, str]:
    return {"id": capture.id, "url": capture.url, "timestamp": capture.timestamp}
