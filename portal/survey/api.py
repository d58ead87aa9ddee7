from ninja import Router, Schema, Status

from portal.common.permissions import PortalRequest
from portal.survey.reports import ReportPending, survey_for

router = Router(tags=["survey"])


class SurveyedType(Schema):
    type: str
    captures: int
    bytes: int


class SurveyedDomain(Schema):
    domain: str
    state: str
    reason: str
    pages: int
    captures: int
    bytes: int
    subdomains: list[str]


class DomainSurvey(Schema):
    states: dict[str, int]
    types: list[SurveyedType]
    domains: list[SurveyedDomain]


class PendingSurvey(Schema):
    """Ask again at the same address."""

    state: str


@router.get(
    "/survey/{name}",
    response={200: DomainSurvey, 202: PendingSurvey},
    summary="A collection's domains by state, its types and sizes",
)
def survey_collection(request: PortalRequest, name: str) -> Status[dict[str, object]]:
    try:
        return Status(200, survey_for(name, request.policy)[1].as_json())
    except ReportPending as pending:
        return Status(202, {"state": pending.job.state})
