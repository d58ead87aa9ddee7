"""A study is tried within its request. One that proves long becomes a job, and its address shows it when done."""

import hashlib
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.utils import timezone
from django.utils.translation import get_language

from ingest.access import Policy, Role, Viewer
from ingest.bulk import batched
from ingest.exceptions import Refusal
from ingest.jobs.models import Job
from ingest.jobs.runner import RunningJob, enqueue
from portal.accounts.rate_limits import RateLimit, client_of
from portal.common.permissions import PortalRequest
from portal.studies.registry import STUDIES, Result, Study
from search.studies.corpus import Corpus

CPU_SECONDS_IN_A_REQUEST = 3
SECONDS_KEPT = 3600
FAILURE_SHOWN = timedelta(minutes=1)
LONG_STUDIES = RateLimit("study", 30, timedelta(hours=1))


@dataclass(frozen=True, slots=True)
class PendingStudy:
    """Ask again at the same address."""

    state: str
    percent: int


class _StoredResult(msgspec.Struct):
    """A job's result. It stays out of the job's row, which staff can read, since it may tell of private captures."""

    documents: list[str]
    result: msgspec.Raw


class _TooLong(Exception):
    pass


def outcome_of(study: Study[Result], request: PortalRequest, **arguments: Any) -> Result | PendingStudy:
    policy = request.policy
    key = hashlib.sha256(ascii((study.name, sorted(arguments.items()), policy.version, get_language())).encode())
    name = key.hexdigest()[:32]
    job = Job.objects.filter(kind="study", arguments__name=name).order_by("-created_at").first()
    if job and not job.finished:
        return PendingStudy(job.state, job.percent)
    if job and job.error and job.finished_at and timezone.now() - job.finished_at < FAILURE_SHOWN:
        raise Refusal(job.error)
    if job and (kept := _kept(study, name, policy)):
        return kept
    deadline = time.thread_time() + CPU_SECONDS_IN_A_REQUEST

    def watch(done: int, total: int) -> None:
        if done < total and time.thread_time() > deadline:
            raise _TooLong

    with suppress(_TooLong):
        return study.function(Corpus(policy, watch), **arguments)
    LONG_STUDIES.spend(client_of(request))
    job = enqueue("study", name=name, study=study.name, viewer=asdict(policy.viewer), asked=arguments)
    return PendingStudy(job.state, 0)


def study_job(job: RunningJob, name: str, study: str, viewer: dict[str, Any], asked: dict[str, Any]) -> None:
    corpus = Corpus(Policy.load(Viewer(viewer["user_id"], Role(viewer["role"]), viewer["address"])), job.report)
    result = msgspec.json.encode(STUDIES[study].function(corpus, **asked))
    _folder().mkdir(parents=True, exist_ok=True)
    # Nobody reads it before the job's row says that it is done.
    (_folder() / name).write_bytes(msgspec.json.encode(_StoredResult(sorted(corpus.read), msgspec.Raw(result))))


def forget_results(job: RunningJob) -> None:
    for path in _folder().glob("*"):
        with suppress(FileNotFoundError):
            if not _is_fresh(path):
                path.unlink()


def _kept(study: Study[Result], name: str, policy: Policy) -> Result | None:
    """None once it is old, or any document in it has been closed or removed."""
    with suppress(OSError, msgspec.DecodeError):
        if _is_fresh(path := _folder() / name):
            kept, readable = msgspec.json.decode(path.read_bytes(), type=_StoredResult), policy.documents(readable=True)
            if all(readable.filter(id__in=part).count() == len(part) for part in batched(kept.documents, 5000)):
                return msgspec.json.decode(kept.result, type=study.result)
    return None


def _is_fresh(path: Path) -> bool:
    return time.time() - path.stat().st_mtime < SECONDS_KEPT


def _folder() -> Path:
    return Path(settings.HRAMBA_HOME) / "cache" / "studies"
