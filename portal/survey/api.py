from ninja import Router, Schema

from portal.common.permissions import PortalRequest
from portal.survey.reports import cached_survey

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


@router.get("/survey/{name}", response=DomainSurvey, summary="A collection's domains by state, its types and sizes")
def survey_collection(request: PortalRequest, name: str) -> dict[str, object]:
    return cached_survey(name, request.policy)[1].as_json()
