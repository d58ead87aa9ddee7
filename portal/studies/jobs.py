"""Running a study: within the request if it is quick, otherwise as a job whose result the same URL then shows."""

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
from portal.accounts.rate_limits import RateLimit, client_key
from portal.common.permissions import PortalRequest
from portal.studies.registry import STUDIES, Result, Study
from search.studies.corpus import Corpus

CPU_SECONDS_IN_A_REQUEST = 3
RESULT_SECONDS = 3600
FAILURE_SHOWN = timedelta(minutes=1)
LONG_STUDIES = RateLimit("study", 30, timedelta(hours=1))


@dataclass(frozen=True, slots=True)
class PendingStudy:
    """Ask again at the same address."""

    state: str
    percent: int


class _StoredResult(msgspec.Struct):
    """A job's result, kept in a file: staff can read the job's row, and a result may reveal private captures."""

    documents: list[str]
    result: msgspec.Raw


class _TooLong(Exception):
    pass


def run_study(study: Study[Result], request: PortalRequest, **arguments: Any) -> Result | PendingStudy:
    """Return the study's result, or a `PendingStudy` while a job computes it."""
    policy = request.policy
    key = hashlib.sha256(ascii((study.name, sorted(arguments.items()), policy.version, get_language())).encode())
    name = key.hexdigest()[:32]
    job = Job.objects.filter(kind="study", arguments__name=name).order_by("-created_at").first()
    if job and not job.finished:
        return PendingStudy(job.state, job.percent)
    if job and job.error and job.finished_at and timezone.now() - job.finished_at < FAILURE_SHOWN:
        raise Refusal(job.error)
    if job and (stored := _load_result(study, name, policy)):
        return stored
    deadline = time.thread_time() + CPU_SECONDS_IN_A_REQUEST

    def check_deadline(done: int, total: int) -> None:
        if done < total and time.thread_time() > deadline:
            raise _TooLong

    with suppress(_TooLong):
        return study.function(Corpus(policy, check_deadline), **arguments)
    LONG_STUDIES.spend(client_key(request))
    job = enqueue("study", name=name, study=study.name, viewer=asdict(policy.viewer), asked=arguments)
    return PendingStudy(job.state, 0)


def study_job(job: RunningJob, name: str, study: str, viewer: dict[str, Any], asked: dict[str, Any]) -> None:
    corpus = Corpus(Policy.load(Viewer(viewer["user_id"], Role(viewer["role"]), viewer["address"])), job.report)
    result = msgspec.json.encode(STUDIES[study].function(corpus, **asked))
    _folder().mkdir(parents=True, exist_ok=True)
    # The write need not be atomic: the file is read only after the job has finished.
    (_folder() / name).write_bytes(msgspec.json.encode(_StoredResult(sorted(corpus.read), msgspec.Raw(result))))


def delete_expired_results(job: RunningJob) -> None:
    for path in _folder().glob("*"):
        with suppress(FileNotFoundError):
            if not _is_fresh(path):
                path.unlink()


def _load_result(study: Study[Result], name: str, policy: Policy) -> Result | None:
    """Return a job's stored result, or None if it has expired or any of its documents is no longer readable."""
    with suppress(OSError, msgspec.DecodeError):
        if _is_fresh(path := _folder() / name):
            stored = msgspec.json.decode(path.read_bytes(), type=_StoredResult)
            readable = policy.documents(readable=True)
            if all(readable.filter(id__in=batch).count() == len(batch) for batch in batched(stored.documents, 5000)):
                return msgspec.json.decode(stored.result, type=study.result)
    return None


def _is_fresh(path: Path) -> bool:
    return time.time() - path.stat().st_mtime < RESULT_SECONDS


def _folder() -> Path:
    return Path(settings.HRAMBA_HOME) / "cache" / "studies"
