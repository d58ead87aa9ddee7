"""The request bodies and answers of the API for source lists."""

from datetime import date, datetime
from typing import Any

from ninja import Field, Schema

from perma.lists.findings import QuoteState
from perma.lists.ordering import MAX_ENTRIES
from perma.lists.rows import RowState
from perma.models import SourceCheck
from portal.citing.schemas import StrictSchema


class NewListEntry(StrictSchema):
    url: str = Field(description="A page's address, a permanent link or its code, or an address in this archive")
    pinpoint: str = ""
    quote: str = ""


class NewListEntries(StrictSchema):
    entries: list[NewListEntry] = Field([], max_length=MAX_ENTRIES)


class NewSourceList(StrictSchema):
    name: str
    description: str = ""
    paper_date: date | None = None
    folder: int | None = Field(None, description="Of its new snapshots")
    private: bool = Field(False, description="Its new snapshots are private")
    entries: list[NewListEntry] = Field([], max_length=MAX_ENTRIES)


class SourceListChange(StrictSchema):
    name: str = ""
    description: str = ""
    paper_date: date | None = None
    folder: int | None = None
    private: bool = False


class ListEntryChange(StrictSchema):
    url: str | None = Field(None, description="Another address gets a new snapshot")
    pinpoint: str | None = None
    quote: str | None = None
    place: int | None = Field(None, ge=1)


class ListWithdrawal(StrictSchema):
    reason: str


class SourceCheckResult(Schema):
    state: SourceCheck.State
    checked_at: datetime
    explanation: str
    moved_to: str
    difference: list[list[tuple[str, str]]] = Field(description="Passages, as runs of words marked =, - or +")
    quotation: QuoteState | None


class OfferedCapture(Schema):
    id: str
    url: str
    time: datetime


class OwnListEntry(Schema):
    id: int
    url: str
    status: RowState
    message: str
    code: str | None
    link: str | None = Field(description="Opens at the pinpoint. Null unless the status is done")
    title: str
    pinpoint: str
    quote: str
    nearest_capture: OfferedCapture | None = Field(description="For a dead or failed address")
    check: SourceCheckResult | None


class SourceListSummary(Schema):
    id: int
    name: str
    description: str
    paper_date: date | None
    folder: int | None = Field(validation_alias="folder_id")
    private: bool
    created_at: datetime
    size: int
    link: str | None = Field(validation_alias="public_address", description="Null unless it is published")


class OwnSourceList(SourceListSummary):
    checking: bool
    entries: list[OwnListEntry]


class PublishingAnswer(Schema):
    code: str | None
    link: str | None
    shown: list[int] = Field(description="The entries that everybody sees")
    left_out: list[int] = Field(description="Those that are private, closed, failed or not finished")


class BibliographyEntry(Schema):
    text: str
    html: str
    code: str
    link: str = Field(description="Opens at the pinpoint, with the quotation marked")
    pinpoint: str
    quote: str
    csl: dict[str, Any]
    check: SourceCheckResult | None


class Bibliography(Schema):
    name: str
    description: str
    entries: list[BibliographyEntry]
    dead: list[str] = Field(description="The addresses that were dead when they were cited")
