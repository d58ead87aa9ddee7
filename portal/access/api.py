"""The API for access rules, the audit log and readers' reports."""

from datetime import date, datetime
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from ingest.access import Role
from ingest.access.rules import put_in_force, remove_rule
from ingest.access.typed_rules import typed_rule
from ingest.archive.models import LogEntry, Rule
from portal.access.models import Report
from portal.access.outcomes import RuleOutcome
from portal.access.reports import MAX_MESSAGE, close_report, inbox
from portal.access.targets import original_target
from portal.common.pagination import ApiPagination
from portal.common.permissions import ApiRole, SignedInRequest

router = Router(tags=["access"], auth=ApiRole(Role.LIBRARIAN))


class RuleTerms(Schema):
    scope: Rule.Scope
    target: str = Field(description="An address, a domain, a collection's name or a capture's id")
    effect: Rule.Effect
    reason: str = ""
    until: date | None = Field(None, description="The day on which an embargo or an exception ends")
    age_days: int | None = Field(None, description="An embargo closes captures younger than this")
    networks: str = Field("", description="The networks of a reading room or an exception, separated by commas")
    role: str = Field("", description="The lowest role that counts as being on those networks")


class NewRule(RuleTerms):
    model_config = {"extra": "forbid"}
    keep_exceptions: bool = Field(False, description="Keep the older exceptions inside a closing rule")


class AccessRule(RuleTerms):
    id: int
    made_at: datetime


class PublicRemainder(Schema):
    captures: int
    more: bool = Field(description="There are more than were counted")
    collections: list[str]
    urls: list[str] = Field(description="The first few")


class MadeRule(AccessRule):
    is_new: bool = Field(description="False if an equal rule was there already")
    captures: int = Field(description="How many the rule covers")
    ended: list[AccessRule] = Field(description="The exceptions that it ended")
    still_public: PublicRemainder | None
    warnings: list[str]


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
    model_config = {"extra": "forbid"}
    outcome: str = Field("", max_length=MAX_MESSAGE)


@router.get("/rules", response=list[AccessRule], summary="The access rules")
@paginate(ApiPagination)
def list_rules(request: SignedInRequest) -> QuerySet[Rule]:
    return Rule.objects.order_by("id")


@router.post("/rules", response={201: MadeRule}, summary="Put a rule in force")
def make_rule(request: SignedInRequest, rule: NewRule) -> Status[dict[str, Any]]:
    terms = rule.model_dump(exclude={"keep_exceptions"}) | {"target": original_target(rule.scope, rule.target)}
    change = put_in_force(typed_rule(**terms), keep=None if rule.keep_exceptions else (), by=request.user.username)
    return Status(201, vars(change.rule) | RuleOutcome.of(change).as_json())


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
