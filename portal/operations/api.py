from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Schema, UploadedFile
from ninja.pagination import paginate

from ingest.access import Role
from ingest.archive.collections import DEFAULT_COLLECTION
from ingest.jobs.models import Job
from ingest.pipeline.intake import IngestOptions
from portal.common.pagination import ApiPagination
from portal.common.permissions import ApiRole, SignedInRequest
from portal.operations.job_lists import jobs_for, without_routine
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


@router.post("/files", response=JobState, auth=ApiRole(Role.LIBRARIAN), url_name="upload")
def upload_archive(
    request: SignedInRequest,
    file: File[UploadedFile],
    collection: Form[str] = DEFAULT_COLLECTION,
    unpublished: Form[bool] = False,
) -> Job:
    """Send a WARC, ARC or WACZ file. The answer is the job that ingests it."""
    return queue_upload(file, IngestOptions(collection, unpublished=unpublished), request.user)


@router.get("/jobs", response=list[JobState], auth=ApiRole(Role.READER))
@paginate(ApiPagination)
def list_jobs(request: SignedInRequest) -> QuerySet[Job]:
    """Your jobs, the newest first. Staff also see the archive's."""
    return without_routine(jobs_for(request.user))


@router.get("/jobs/{uuid:id}", response=JobState, auth=ApiRole(Role.READER))
def get_job(request: SignedInRequest, id: UUID) -> Job:
    return get_object_or_404(jobs_for(request.user), id=id)
