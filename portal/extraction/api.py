from datetime import datetime
from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError
from ninja.pagination import paginate

from ingest.access import Role
from ingest.describe.extraction import saved_templates
from ingest.describe.extraction.mappings import (
    MappingConflict,
    current_revision,
    mapping_as_json,
    mappings_at,
    merge_mappings,
    read_mapping,
)
from ingest.describe.extraction.models import SavedTemplate
from ingest.describe.extraction.previews import preview
from ingest.describe.extraction.template_parser import read_template
from ingest.describe.extraction.tracked_values import columns_of, rows_of, tracked_captures
from ingest.jobs.runner import enqueue
from ingest.metadata.mappings import MarkupVocabulary
from ingest.metadata.statements import Element
from portal.common.pagination import ApiPagination
from portal.common.permissions import ApiRole, PortalRequest, SignedInRequest
from portal.extraction.models import Schedule
from portal.extraction.schedules import end_schedule, schedule_captures
from portal.extraction.views.templates import saved_or_404

router = Router(tags=["extraction"], auth=ApiRole(Role.LIBRARIAN))


class TemplateSource(Schema):
    source: str = Field(description="The template's XML")


class TemplateEdit(TemplateSource):
    revision: int | None = Field(None, description="The revision that it replaces; needed if somebody else saved that")


class TemplateTrial(TemplateSource):
    url: str = Field("", description="Try it on the captures of this address, not on the pages that it matches")


class ExtractionTemplate(TemplateSource):
    name: str
    revision: int
    saved_by: str
    saved_at: datetime


class Redrafting(Schema):
    job: str | None = Field(description="The job that redrafts the pages; null when nothing changed")


class VocabularyMapping(Schema):
    vocabulary: MarkupVocabulary
    path: str
    element: Element


class NewSchedule(Schema):
    url: str
    hours: int


class CaptureSchedule(NewSchedule):
    id: int
    due_at: datetime
    link_id: str | None = Field(description="The code of the last snapshot's permanent link")
    error: str


@router.get("/templates", response=list[ExtractionTemplate], summary="The extraction templates")
@paginate(ApiPagination)
def list_templates(request: SignedInRequest) -> QuerySet[SavedTemplate]:
    return SavedTemplate.objects.order_by("name")


@router.post("/templates", response={202: Redrafting}, summary="Save a template, new or over one of the same name")
def save_template(request: SignedInRequest, template: TemplateEdit) -> Status[dict[str, str]]:
    seen = {} if template.revision is None else {read_template(template.source).name: template.revision}
    try:
        names = saved_templates.import_templates(
            [template.source], seen=seen, by=request.user.username, replace_own=True
        )
    except saved_templates.TemplateConflict as conflict:
        raise HttpError(409, f"{conflict} {_('Get the template, and send its revision with yours.')}") from None
    return Status(202, {"job": str(enqueue("redraft", owner=request.user, templates=names).id)})


@router.get("/templates/{name}", response=ExtractionTemplate, summary="One template")
def get_template(request: SignedInRequest, name: str) -> SavedTemplate:
    return saved_or_404(name)


@router.delete("/templates/{name}", response={202: Redrafting}, summary="Remove a template")
def remove_template(request: SignedInRequest, name: str) -> Status[dict[str, str]]:
    saved_templates.remove_template(saved_or_404(name).name, by=request.user.username)
    return Status(202, {"job": str(enqueue("redraft", owner=request.user, templates=[name]).id)})


@router.post("/template-preview", summary="Try a template on a few archived pages, without saving it")
def preview_template(request: SignedInRequest, trial: TemplateTrial) -> list[dict[str, Any]]:
    return [
        {"url": page.capture.url, "timestamp": page.capture.timestamp, **page.extraction.as_json()}
        for page in preview(trial.source, request.policy, trial.url).trials
    ]


@router.get("/mappings", response=list[VocabularyMapping], summary="The mappings from other vocabularies")
def list_mappings(request: SignedInRequest, response: HttpResponse) -> list[dict[str, str]]:
    response["Hramba-Revision"] = revision = current_revision()
    return [mapping_as_json(mapping) for mapping in mappings_at(revision)]


@router.put("/mappings", response=Redrafting, summary="Replace all the mappings, or those changed since a revision")
def replace_mappings(
    request: SignedInRequest,
    mappings: list[VocabularyMapping],
    revision: Annotated[int | None, Query(ge=0, lt=2**31, description="The Hramba-Revision that GET gave")] = None,
) -> dict[str, str | None]:
    edited = [read_mapping(**mapping.model_dump()) for mapping in mappings]
    try:
        seen = current_revision() if revision is None else revision
        changed = merge_mappings(edited, revision=seen, by=request.user.username)
    except MappingConflict as conflict:
        raise HttpError(409, str(conflict)) from None
    return {"job": str(enqueue("redraft", owner=request.user).id) if changed else None}


@router.get("/tracked/{name}", auth=None, summary="A template's values in each capture, the newest first")
def tracked_values(
    request: PortalRequest,
    name: str,
    url: str = "",
    limit: Annotated[int, Query(ge=1, le=500, description="Captures, each of which can give many rows")] = 50,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> dict[str, Any]:
    columns = columns_of(saved_templates.templates_in_force()[saved_or_404(name).name])
    captures = tracked_captures(name, request.policy, url)
    rows = [row.as_json() for row in rows_of(captures[offset : offset + limit])]
    return {"template": name, "columns": list(columns), "captures": captures.count(), "rows": rows}


@router.get("/schedules", response=list[CaptureSchedule], summary="The addresses that are captured again")
@paginate(ApiPagination)
def list_schedules(request: SignedInRequest) -> QuerySet[Schedule]:
    return Schedule.objects.select_related("link").order_by("id")


@router.post("/schedules", response={201: CaptureSchedule}, summary="Capture an address now and at intervals")
def make_schedule(request: SignedInRequest, schedule: NewSchedule) -> Status[Schedule]:
    return Status(201, schedule_captures(schedule.url, schedule.hours, request.user))


@router.delete("/schedules/{int:id}", response={204: None}, summary="End a schedule")
def remove_schedule(request: SignedInRequest, id: int) -> Status[None]:
    end_schedule(get_object_or_404(Schedule, id=id), by=request.user.username)
    return Status(204, None)
