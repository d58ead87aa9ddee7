from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Schema, UploadedFile
from ninja.pagination import paginate

from ingest.access import Role
from ingest.jobs.models import Job
from ingest.pipeline.intake import IngestOptions
from portal.common.pagination import ApiPagination
from portal.common.permissions import ApiRole, SignedInRequest
from portal.operations.job_lists import jobs_for, without_routine
from portal.operations.job_outcomes import error_for, has_faults
from portal.operations.uploads import queue_upload

router = Router(tags=["operations"])


class JobState(Schema):
    id: UUID
    kind: str
    state: str
    percent: int
    note: str
    error: str
    result: Any
    created_at: datetime
    finished_at: datetime | None
    has_faults: bool
    """It ran to its end, but left something undone or found damage."""

    @staticmethod
    def resolve_has_faults(job: Job) -> bool:
        return has_faults(job)

    @staticmethod
    def resolve_error(job: Job, context: dict[str, Any]) -> str:
        return error_for(job, context["request"].user)


@router.post("/files", response=JobState, auth=ApiRole(Role.LIBRARIAN), url_name="upload")
def upload_archive(
    request: SignedInRequest,
    file: File[UploadedFile],
    collection: Form[str] = "",
    unpublished: Form[bool] = False,
) -> Job:
    """Send a WARC, ARC or WACZ file. The answer is the job that ingests it.

    With no collection named, a file that the archive has stays where it is.
    """
    options = IngestOptions(collection.strip(), unpublished=unpublished)
    return queue_upload(file, options.target, request.user, known=None if options.collection else options)


@router.get("/jobs", response=list[JobState], auth=ApiRole(Role.READER))
@paginate(ApiPagination)
def list_jobs(request: SignedInRequest) -> QuerySet[Job]:
    """Your jobs, the newest first. Staff also see the archive's."""
    return without_routine(jobs_for(request.user))


@router.get("/jobs/{uuid:id}", response=JobState, auth=ApiRole(Role.READER))
def get_job(request: SignedInRequest, id: UUID) -> Job:
    return get_object_or_404(jobs_for(request.user), id=id)
