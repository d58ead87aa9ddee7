"""The jobs that a user may see, with their titles and result pages."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.urls import reverse

from ingest.access import Role, role_of
from ingest.jobs.models import Job
from ingest.jobs.registry import job_kinds
from portal.operations.job_outcomes import result_of
from portal.operations.labels import JOB_TITLES

RESULT_ROUTES = {"ingest": "files", "verify": "preservation", "reverify": "preservation", "outside-harvest": "outside"}


def jobs_for(user: User) -> QuerySet[Job]:
    """Return a user's jobs. Staff see all but others' interactive and snapshot jobs, which can name private pages."""
    personal = ["batch-snapshot", *(kind.name for kind in job_kinds().values() if kind.interactive)]
    shared = ~Q(kind__in=personal) | Q(owner=None) if role_of(user) >= Role.LIBRARIAN else Q()
    return Job.objects.filter(Q(owner=user) | shared).select_related("owner").order_by("-created_at", "id")


def without_routine(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """Leave out the scheduler's routine jobs that succeeded without a fault."""
    routine = [kind.name for kind in job_kinds().values() if kind.is_routine]
    faulty = Job.objects.filter(Q(result__damaged__gt=0) | Q(result__failed__gt=0) | Q(result__errors__0__isnull=False))
    return jobs.filter(~Q(kind__in=routine, owner=None, state=Job.State.DONE) | Q(id__in=faulty.values("id")))


def result_path(job: Job) -> str:
    """Return the path of the page that shows a finished job's result, if there is one."""
    if job.state != Job.State.DONE:
        return ""
    if job.kind == "convert":
        return reverse("capture", args=[job.arguments["capture_id"]])
    if job.kind == "harvest":
        return reverse("survey-report", args=[result_of(job)["collection"]])
    route = RESULT_ROUTES.get(job.kind)
    return reverse(route) if route else ""


def title_of(job: Job) -> str:
    """Return a job's title, with the first file names of an ingest."""
    files = ", ".join(Path(path).name for path in job.arguments.get("paths", [])[:3])
    title = JOB_TITLES.get(job.kind, job.kind)
    return f"{title}: {files}" if files else str(title)
