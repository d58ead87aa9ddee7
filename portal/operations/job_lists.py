"""Which jobs somebody may see, and what is said of them."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.urls import reverse

from ingest.access import Role, role_of
from ingest.jobs.models import Job
from ingest.jobs.registry import job_kinds
from portal.operations.labels import JOB_TITLES


def jobs_for(user: User) -> QuerySet[Job]:
    """Staff see all but other people's interactive jobs and batches of snapshots, which can name private pages."""
    personal = ["batch-snapshot", *(kind.name for kind in job_kinds().values() if kind.interactive)]
    shared = ~Q(kind__in=personal) | Q(owner=None) if role_of(user) >= Role.LIBRARIAN else Q()
    return Job.objects.filter(Q(owner=user) | shared).select_related("owner").order_by("-created_at", "id")


def without_routine(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """The scheduler's own jobs are news only when they fail."""
    routine = [kind.name for kind in job_kinds().values() if kind.is_routine]
    return jobs.exclude(kind__in=routine, owner=None, state=Job.State.DONE)


def outcome_path(job: Job) -> str:
    """The page that shows what a finished job made."""
    if job.state != Job.State.DONE:
        return ""
    if job.kind == "convert":
        return reverse("capture", args=[job.arguments["capture_id"]])
    route = {"ingest": "collections", "verify": "preservation", "outside-harvest": "outside"}.get(job.kind)
    return reverse(route) if route else ""


def title_of(job: Job) -> str:
    """With the files of an ingest. Other jobs' arguments are for machines."""
    files = ", ".join(Path(path).name for path in job.arguments.get("paths", [])[:3])
    title = JOB_TITLES.get(job.kind, job.kind)
    return f"{title}: {files}" if files else str(title)
