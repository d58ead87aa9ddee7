"""A collection's survey and link graph, for one viewer.

Both read all the collection's captures. So a job makes those of a large collection, and requests read what it stored.
"""

import shutil
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access import Policy, Role, Viewer
from ingest.archive import storage
from ingest.archive.models import Collection
from ingest.collect.survey.link_graph import LinkGraph, graph_of
from ingest.collect.survey.report import Survey, survey_of
from ingest.exceptions import Unavailable
from ingest.jobs.models import Job
from ingest.jobs.runner import RunningJob, enqueue
from ingest.summaries.visible_counts import PageCount, VisibleCounts
from portal.common.cache import cache_key, cached, key_prefix

MAX_CAPTURES_IN_A_REQUEST = 20_000
PAGES_READ_FOR_LINKS = 5_000
MIN_AGE = timedelta(minutes=10)
"""A younger report is not made again, however the collection has grown, and neither is one whose job failed."""
MAX_AGE = timedelta(days=7)
"""Pictures and visits that found no page do not show in a collection's count of pages, so age renews a report too."""
KEPT = timedelta(days=90)

Report = TypeVar("Report")


class ReportPending(Exception):
    """A job is making the report. Ask again at the same address."""

    def __init__(self, collection: Collection, job: Job) -> None:
        self.collection, self.job = collection, job


class _Links(NamedTuple):
    """A `LinkGraph` in a form that JSON can hold."""

    pages: dict[str, int]
    rows: list[tuple[str, str, int]]
    total: int


class _StoredReport(msgspec.Struct):
    captures: int
    """The captures of pages that the viewer could see in the collection when the job began."""
    report: msgspec.Raw


def survey_for(name: str, policy: Policy) -> tuple[Collection, Survey]:
    return _report("survey", Survey, name, policy)


def link_graph_for(name: str, policy: Policy) -> tuple[Collection, LinkGraph]:
    collection, (pages, links, total) = _report("links", _Links, name, policy)
    return collection, LinkGraph(Counter(pages), Counter({(source, to): count for source, to, count in links}), total)


def report_job(job: RunningJob, key: str, report: str, collection_id: int, viewer: dict[str, Any]) -> None:
    """Make and store a report, unless something was closed or removed while the job waited or ran."""
    policy = Policy.load(Viewer(viewer["user_id"], Role(viewer["role"]), viewer["address"]))
    collection = Collection.objects.filter(id=collection_id).first()
    if collection is None or key != _key(report, collection, policy):
        return
    captures = _visible_captures(collection, policy)
    made = msgspec.Raw(msgspec.json.encode(MAKERS[report](collection, policy)))
    if key.startswith(key_prefix()):
        _folder().mkdir(parents=True, exist_ok=True)
        with storage.atomic_write(_folder() / key) as stream:
            stream.write(msgspec.json.encode(_StoredReport(captures, made)))


def delete_outdated_reports(job: RunningJob) -> None:
    prefix = key_prefix()
    for path in _folder().glob("[!.]*"):
        with suppress(FileNotFoundError):
            if not path.name.startswith(prefix) or _age(path) > KEPT:
                path.unlink()


def delete_reports() -> None:
    shutil.rmtree(_folder(), ignore_errors=True)


def _links_of(collection: Collection, policy: Policy) -> _Links:
    graph = graph_of(collection, policy, PAGES_READ_FOR_LINKS)
    return _Links(dict(graph.pages), graph.rows(), graph.total)


MAKERS: dict[str, Callable[[Collection, Policy], Any]] = {"survey": survey_of, "links": _links_of}


def _report(kind: str, shape: type[Report], name: str, policy: Policy) -> tuple[Collection, Report]:
    collection = get_object_or_404(policy.collections(), name=name, outside=False)
    if not collection.memberships.all()[MAX_CAPTURES_IN_A_REQUEST:].exists():
        return collection, cached(policy, f"{kind} {name}", lambda: MAKERS[kind](collection, policy))
    key, captures = _key(kind, collection, policy), _visible_captures(collection, policy)
    with suppress(OSError, msgspec.DecodeError):
        age, stored = _age(path := _folder() / key), msgspec.json.decode(path.read_bytes(), type=_StoredReport)
        if stored.captures <= captures:  # Otherwise it tells of a capture that has been made private.
            if age > (MAX_AGE if stored.captures == captures else MIN_AGE):
                _job_for(key, kind, collection, policy)
            return collection, msgspec.json.decode(stored.report, type=shape)
    job = _job_for(key, kind, collection, policy)
    if job.state == Job.State.FAILED:
        raise Unavailable(_("This report could not be made. Try again in ten minutes."))
    raise ReportPending(collection, job)


def _job_for(key: str, kind: str, collection: Collection, policy: Policy) -> Job:
    """Return the job that is making a report or has just failed to, or else start one."""
    job = Job.objects.filter(kind="survey", arguments__key=key).order_by("-created_at").first()
    if job and job.state != Job.State.DONE and not (job.finished_at and timezone.now() - job.finished_at > MIN_AGE):
        return job
    return enqueue("survey", key=key, report=kind, collection_id=collection.id, viewer=asdict(policy.viewer))


def _key(kind: str, collection: Collection, policy: Policy) -> str:
    return cache_key(policy, f"{kind} {collection.name}", collection.captures.all())


def _visible_captures(collection: Collection, policy: Policy) -> int:
    return VisibleCounts(policy).by_collection().get(collection.id, PageCount()).captures


def _age(path: Path) -> timedelta:
    return timedelta(seconds=time.time() - path.stat().st_mtime)


def _folder() -> Path:
    return storage.home() / "cache" / "surveys"
