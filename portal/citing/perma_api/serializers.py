"""Links, folders and jobs as Perma's JSON."""

import json
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse

from ingest.archive.models import Capture
from ingest.jobs.models import Job
from perma.links.folders import FolderNode, tree_of
from perma.links.reconcile import reconciled
from perma.lists.rows import ListRow, rows_by_list
from perma.models import Link, ListEntry, Organisation, SourceList
from portal.common.permissions import SignedInRequest

Json = dict[str, Any]

JOB_STATUS: dict[str, str] = {Link.State.FAILED: "failed", Link.State.DELETED: "deleted"}
CAPTURE_STATUS: dict[str, str] = {Link.State.PENDING: "pending", Link.State.DONE: "success"}


class PermaSerializer:
    """The serializer for one request. A list takes a fixed number of queries, whatever its length."""

    def __init__(self, request: SignedInRequest) -> None:
        self._request = request

    @cached_property
    def tree(self) -> dict[int, FolderNode]:
        return {node.folder.id: node for node in tree_of(self._request.user)}

    def user(self) -> Json:
        tops = [node for node in self.tree.values() if not node.folder.parent_id]
        return _user_json(self._request.user) | {"top_level_folders": self.folders(tops)}

    def folders(self, nodes: Sequence[FolderNode]) -> list[Json]:
        return [
            {
                "id": node.folder.id,
                "name": node.name,
                "parent": node.folder.parent_id,
                "has_children": node.has_children,
                "path": "-".join(str(folder.id) for folder in node.path),
                "organization": node.folder.organisation_id,
            }
            for node in nodes
        ]

    def organisations(self, organisations: Sequence[Organisation]) -> list[Json]:
        tops = {node.folder.organisation_id: node for node in self.tree.values() if not node.folder.parent_id}
        return [
            {
                "id": organisation.id,
                "name": organisation.name,
                "registrar": None,
                "default_to_private": organisation.default_to_private,
                "shared_folder": self.folders([tops[organisation.id]])[0],
            }
            for organisation in organisations
        ]

    def public_archives(self, links: Sequence[Link], route: str = "perma-public-download") -> list[Json]:
        links = [reconciled(link) for link in links]
        rows = Capture.objects.filter(id__in=[link.capture_id for link in links])
        pages = {pk: rest for pk, *rest in rows.values_list("id", "media_type", "volume__file__size")}
        return [self._archive(link, route, *pages.get(link.capture_id, (None, None))) for link in links]

    def archives(self, links: Sequence[Link]) -> list[Json]:
        archives = self.public_archives(links, "perma-download")
        for link, archive in zip(links, archives, strict=True):
            organisation = link.folder and link.folder.organisation
            archive |= {
                "notes": link.notes,
                "created_by": _user_json(link.author) if link.author else None,
                "is_private": link.private,
                "private_reason": ("policy" if link.holds_secret else "user") if link.private else None,
                "warnings": link.warning_messages,
                "user_deleted": link.state == Link.State.DELETED,
                "archive_timestamp": link.permanent_at,
                "organization": self.organisations([organisation])[0] if organisation else None,
            }
        return archives

    def jobs(self, links: Sequence[Link]) -> list[Json]:
        return [self._job(ListRow(ListEntry(url=link.url), reconciled(link))) for link in links]

    def batches(self, batches: Sequence[SourceList]) -> list[Json]:
        rows = rows_by_list(batches, self._request.policy)
        return [self._batch(batch, rows[batch.id]) for batch in batches]

    def _batch(self, batch: SourceList, rows: Sequence[ListRow]) -> Json:
        return {
            "id": batch.id,
            "started_on": batch.created_at,
            "created_by": batch.author_id,
            "capture_jobs": [self._job(row) for row in rows],
            "target_folder": self.folders([self.tree[batch.folder_id]])[0] if batch.folder_id in self.tree else None,
        }

    def _archive(self, link: Link, route: str, media_type: str | None, size: int | None) -> Json:
        done = link.state == Link.State.DONE
        download = self._request.build_absolute_uri(reverse(route, args=[link.code]))
        primary = {
            "role": "primary",
            "status": CAPTURE_STATUS.get(link.state, "failed"),
            "url": link.url,
            "record_type": "response",
            "content_type": media_type or "",
            "user_upload": False,
        }
        screenshot = {
            "role": "screenshot",
            "url": f"{link.address}/screenshot.png",
            "record_type": "conversion",
            "content_type": "image/png",
        }
        job = link.job
        return {
            "guid": link.code,
            "link": link.address,
            "creation_timestamp": link.created_at,
            "url": link.url,
            "title": link.name,
            "description": link.description or None,
            "dead": link.is_dead,
            "warc_size": size if link.is_snapshot else None,
            "warc_download_url": download if done else None,
            "wacz_download_url": f"{download}?file_format=wacz" if done else None,
            "captures": [primary, primary | screenshot] if link.method == Link.Method.BROWSER else [primary],
            "queue_time": _seconds(link.created_at, job.started_at) if job else None,
            "capture_time": _seconds(job.started_at, job.finished_at) if job else None,
        }

    @cached_property
    def _queue_positions(self) -> dict[Any, int]:
        waiting = Job.objects.filter(kind__in=["snapshot", "batch-snapshot"], state=Job.State.WAITING)
        ids = waiting.order_by("-kind", "due_at").values_list("id", flat=True)
        return {pk: place for place, pk in enumerate(ids, 1)}

    def _job(self, row: ListRow) -> Json:
        link, job = row.link, row.link and row.link.job
        error = link.reason if link else row.error
        return {
            "guid": link and link.code,
            "status": _job_status(link),
            "message": json.dumps({"url": [error]}) if error else None,
            "submitted_url": row.entry.url,
            "attempt": job.attempts if job else 0,
            "step_count": job.done if job else 0,
            "step_description": job.note if job else None,
            "capture_start_time": job and job.started_at,
            "capture_end_time": job and job.finished_at,
            "queue_position": self._queue_positions.get(job and job.id, 0),
            "title": link.name if link else "",
            "warnings": link.warning_messages if link else [],
            "dead": bool(link and link.is_dead),
            "user_deleted": link and link.state == Link.State.DELETED,
        }


def _job_status(link: Link | None) -> str:
    if link is None:
        return "invalid"
    if link.state == Link.State.PENDING:
        return "in_progress" if link.job and link.job.state == Job.State.RUNNING else "pending"
    return JOB_STATUS.get(link.state, "completed")


def _user_json(user: User) -> Json:
    return {
        "id": user.pk,
        "first_name": user.first_name,
        "last_name": user.last_name,
        "full_name": user.get_full_name() or user.get_username(),
        "short_name": user.get_short_name() or user.get_username(),
    }


def _seconds(start: datetime | None, end: datetime | None) -> int | None:
    return int((end - start).total_seconds()) if start and end else None
