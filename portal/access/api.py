"""The API for access rules, the audit log and readers' reports."""

from datetime import date, datetime
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from ingest.access import Role
from ingest.access.rules import add_rule, remove_rule
from ingest.archive.models import LogEntry, Rule
from portal.access.models import Report
from portal.access.reports import MAX_MESSAGE, close_report, inbox
from portal.common.pagination import ApiPagination
from portal.common.permissions import ApiRole, SignedInRequest

router = Router(tags=["access"], auth=ApiRole(Role.LIBRARIAN))


class NewRule(Schema):
    scope: Rule.Scope
    target: str = Field(description="An address, a domain, a collection's name or a capture's id")
    effect: Rule.Effect
    reason: str = ""
    until: date | None = Field(None, description="The day on which an embargo ends")
    age_days: int | None = Field(None, description="An embargo closes captures younger than this")
    networks: str = Field("", max_length=5_000, description="The reading room's networks, separated by commas")
    role: str = Field("", description="The lowest role that counts as being in the reading room")


class AccessRule(NewRule):
    id: int
    made_at: datetime
    networks: str


class Logged(Schema):
    at: datetime
    by: str
    action: str
    details: dict[str, Any]


class PageReport(Schema):
    id: int
    capture_id: str
    url: str
    timestamp: str
    kind: Report.Kind
    message: str
    email: str
    made_at: datetime
    closed_at: datetime | None
    closed_by: str
    outcome: str


class ReportOutcome(Schema):
    outcome: str = Field("", max_length=MAX_MESSAGE)


@router.get("/rules", response=list[AccessRule], summary="The access rules")
@paginate(ApiPagination)
def list_rules(request: SignedInRequest) -> QuerySet[Rule]:
    return Rule.objects.order_by("id")


@router.post("/rules", response={201: AccessRule}, summary="Put a rule in force")
def make_rule(request: SignedInRequest, rule: NewRule) -> Status[Rule]:
    return Status(201, add_rule(**rule.model_dump(), by=request.user.username))


@router.delete("/rules/{int:id}", response={204: None}, summary="Lift a rule")
def lift_rule(request: SignedInRequest, id: int) -> Status[None]:
    remove_rule(get_object_or_404(Rule, id=id), by=request.user.username)
    return Status(204, None)


@router.get("/log", response=list[Logged], summary="Who changed what, the latest first")
@paginate(ApiPagination)
def list_log(request: SignedInRequest) -> QuerySet[LogEntry]:
    return LogEntry.objects.order_by("-id")


@router.get("/reports", response=list[PageReport], summary="Readers' reports of pages")
@paginate(ApiPagination)
def list_reports(request: SignedInRequest, closed: bool = False) -> QuerySet[Report]:
    return inbox(closed=closed)


@router.post("/reports/{int:id}/close", response=PageReport, summary="Close a report")
def close_page_report(request: SignedInRequest, id: int, closing: ReportOutcome) -> Report:
    report = get_object_or_404(Report, id=id)
    close_report(report, closing.outcome, by=request.user.username)
    report.refresh_from_db()
    return report
