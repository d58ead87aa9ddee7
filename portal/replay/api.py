"""The API for captures."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.errors import HttpError
from ninja.pagination import paginate

from ingest.archive.lookup import captures_of
from ingest.archive.models import SENT, Capture
from ingest.warc.urls import typed_url
from perma.replay.details import CaptureInfo, details_of
from perma.replay.exceptions import CaptureNotFound
from perma.replay.resolver import CaptureResolver
from portal.common.pagination import ApiPagination
from portal.common.permissions import PortalRequest
from portal.replay import paths

router = Router(tags=["replay"])


class ListedCapture(Schema):
    id: str
    url: str
    timestamp: str
    status: int
    media_type: str
    size: int
    sha256: str
    truncated: str = Field(description="Why only a part was captured; empty for a whole capture")
    replay: str

    @staticmethod
    def resolve_replay(capture: Capture, context: dict[str, HttpRequest]) -> str:
        return context["request"].build_absolute_uri("/")[:-1] + paths.replay_path(capture)


class CaptureDetails(Schema):
    capture: ListedCapture
    file: str = Field(validation_alias="capture.volume.file.name")
    offset: int = Field(validation_alias="capture.offset")
    length: int = Field(validation_alias="capture.length")
    record_id: str = Field(validation_alias="capture.record_id")
    crawl: dict[str, Any]
    fixity: str = Field(validation_alias="fixity.state")
    problem: str = Field(description="Why its headers and resources cannot be given")
    headers: list[tuple[str, str]]
    missing: list[str] = Field([], validation_alias="shown.missing", description="Resources that the archive lacks")


@router.get("/captures", response=list[ListedCapture])
@paginate(ApiPagination)
def list_captures(request: PortalRequest, url: str) -> QuerySet[Capture]:
    """The captures of an address, the oldest first."""
    url = typed_url(url)
    return captures_of(url, request.policy.about_url(url).captures().filter(SENT))


@router.get("/captures/{capture_id}", response=CaptureDetails)
def capture_details(request: PortalRequest, capture_id: str) -> CaptureInfo:
    """Where a capture is kept, its headers, and what it lacks."""
    try:
        return details_of(CaptureResolver(request.policy).with_id(capture_id), request.policy)
    except CaptureNotFound as absence:
        raise HttpError(absence.status, f"{absence} {absence.reason}".strip()) from None
