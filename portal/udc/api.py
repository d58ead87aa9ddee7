from datetime import datetime
from typing import Any, Literal

from django.utils.translation import get_language
from ninja import Field, Query, Router, Schema

from classify.udc.notation import MAX_DEPTH, InvalidNotation, parse
from classify.udc.scheme import current_scheme
from ingest.access import Role
from portal.common.permissions import ApiRole, PortalRequest, SignedInRequest
from portal.udc.views.panel import apply_step, resource_for

router = Router(tags=["udc"])


class UdcClass(Schema):
    notation: str
    label: str


class ParsedNotation(Schema):
    notation: str
    main: list[str] = []
    auxiliaries: list[str] = []
    parts: list[UdcClass] = Field([], description="The main numbers and auxiliaries that have a caption")
    error: str | None = None
    position: int | None = Field(None, description="Of the error, counted from 1")


class TextToClass(Schema):
    title: str = ""
    text: str = ""
    lang: str = Field("", max_length=40, description="Detected when it is not given")
    limit: int = Field(5, ge=1, le=100)
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH, description="Rank the classes of so many digits")


class UdcSuggestion(UdcClass):
    score: float
    uri: str
    words: list[str]
    auxiliaries: list[str]


class UdcDecision(Schema):
    verdict: str
    notation: str
    edition: str
    suggested: str
    score: float | None
    model: int | None
    in_bulk: bool
    by: str
    at: datetime


class ResourceClasses(Schema):
    approved: list[str]
    suggestions: list[UdcSuggestion]
    decisions: list[UdcDecision]


class UdcStep(Schema):
    step: Literal["accept", "reject", "assign", "withdraw"]
    notation: str
    auxiliaries: list[str] = Field([], description="Those of an accepted suggestion's that are to be added to it")


@router.get("/udc/classes", response=list[UdcClass], summary="Find classes by notation or caption")
def find_classes(request: PortalRequest, q: str, limit: int = Query(20, ge=1, le=100)) -> Any:  # type: ignore[type-arg]
    found = current_scheme().find(q, limit)
    return [{"notation": entry.notation, "label": entry.caption(get_language())} for entry in found]


@router.get("/udc/parse", response=ParsedNotation, summary="Check a notation and take it apart")
def parse_notation(request: PortalRequest, notation: str) -> Any:
    try:
        read = parse(notation)
    except InvalidNotation as error:
        return {"notation": notation, "error": str(error), "position": error.position}
    labels = {part: current_scheme().label(part, get_language()) for part in (*read.main, *read.auxiliaries)}
    parts = [{"notation": part, "label": label} for part, label in labels.items() if label]
    return {"notation": read.text, "main": read.main, "auxiliaries": read.auxiliaries, "parts": parts}


@router.post("/udc/suggest", response=list[UdcSuggestion], summary="Suggest classes for a text")
def suggest_classes(request: PortalRequest, given: TextToClass) -> Any:
    from classify.udc.current_classifier import current_classifier
    from classify.udc.suggestions import SuggestOptions, suggest
    from ingest.text.languages import typed_language

    classifier = current_classifier()
    text = classifier.read(given.title, given.text, given.lang and typed_language(given.lang))
    return suggest(classifier, text, SuggestOptions(given.limit, given.depth))


@router.get(
    "/udc/resources/{resource_id}",
    response=ResourceClasses,
    auth=ApiRole(Role.LIBRARIAN),
    summary="A page's or site's classes, suggestions and decisions",
)
def resource_classes(request: SignedInRequest, resource_id: str) -> Any:
    from classify.udc.decisions import case_of

    case = case_of(resource_for(request, resource_id), request.policy)
    return {
        "approved": [statement.value for statement in case.approved],
        "suggestions": case.suggestions,
        "decisions": case.resource.decisions.order_by("id"),
    }


@router.post(
    "/udc/resources/{resource_id}/decisions",
    response=UdcDecision,
    auth=ApiRole(Role.LIBRARIAN),
    summary="Accept or reject a suggestion, or assign or withdraw a class",
)
def decide_on_class(request: SignedInRequest, resource_id: str, given: UdcStep) -> Any:
    from classify.udc.decisions import case_of

    case = case_of(resource_for(request, resource_id), request.policy)
    return apply_step(case, given.step, given.notation, given.auxiliaries, request.user)
