"""The forms for a paper: its upload, and the review of its addresses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from ingest.exceptions import Refusal
from perma.lists.draft_orders import ReviewedPaper
from perma.lists.ordering import MAX_LIST_NAME
from perma.papers.drafts import Draft
from perma.papers.mentions import as_url, distinct, source_key
from perma.papers.paper import CitedAddress, check_size
from perma.snapshots.snapshot_jobs import SnapshotOrder, snapshot_url
from portal.citing.forms import BaseLinkForm
from portal.common.error_responses import refusals_in_form
from portal.common.fields import DayField

MAX_LIST = 1_000_000


class PaperForm(forms.Form):
    paper = forms.FileField(
        label=_("A paper"),
        help_text=_(
            "PDF, DOCX, ODT or text. Only a DOCX or an ODT is kept, so that you can get it back with its links."
        ),
        required=False,
    )
    addresses = forms.CharField(
        label=_("Or addresses"),
        help_text=_("One on each line, or a whole list of references."),
        required=False,
        max_length=MAX_LIST,
        widget=forms.Textarea({"rows": 7, "spellcheck": "false"}),
    )

    def clean_paper(self) -> Any:
        if paper := self.cleaned_data["paper"]:
            with refusals_in_form(self, "paper"):
                check_size(paper.size)
        return paper


@dataclass(frozen=True, slots=True)
class ReviewRow:
    """An address as it was read, and as the author has left it. Rows are not form fields, since there are hundreds."""

    number: int
    address: CitedAddress
    typed: str
    is_dropped: bool
    error: str

    @property
    def context(self) -> tuple[str, str, str]:
        """The words before the address, the address as it is printed, and the words after it."""
        context, printed = self.address.context, self.address.printed
        return context.partition(printed) if printed else (context, "", "")

    @property
    def is_corrected(self) -> bool:
        return self.typed != self.address.url

    @property
    def source(self) -> CitedAddress:
        return replace(self.address, url=as_url(self.typed), alternatives=()) if self.is_corrected else self.address


class ReviewForm(BaseLinkForm):
    added = forms.CharField(
        label=_("More addresses"),
        help_text=_("Any that were not found, one on each line."),
        required=False,
        max_length=MAX_LIST,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
    )
    name = forms.CharField(label=_("The list's name"), required=False, max_length=MAX_LIST_NAME)
    date = DayField(
        label=_("The paper's date"),
        help_text=_("For an address that is dead, you are offered the archive's capture nearest to this day."),
        required=False,
    )
    known_list = forms.IntegerField(widget=forms.HiddenInput, required=False)
    field_order = ["added", "name", "date"]

    def __init__(self, user: User, data: QueryDict | None, draft: Draft) -> None:
        initial = {"name": PurePath(draft.file_name).stem[:MAX_LIST_NAME], "date": draft.paper.date}
        super().__init__(user, data, initial=initial)
        self._user = user
        self.rows = list(_rows(draft.paper.addresses, data))

    def clean_added(self) -> list[CitedAddress]:
        added = []
        for line in filter(None, map(str.strip, self.cleaned_data["added"].splitlines())):
            if error := _error_in(line):
                raise forms.ValidationError(error)
            added.append(CitedAddress(as_url(line)))
        return added

    def clean(self) -> None:
        if self.wrong_rows:
            self.add_error(None, _("Some addresses cannot be used. Correct them, or leave them out."))
        elif "added" in self.cleaned_data and not self._sources():
            self.add_error(None, _("All addresses are left out, so there is nothing to order."))

    @property
    def wrong_rows(self) -> list[ReviewRow]:
        return [row for row in self.rows if row.error and not row.is_dropped]

    @property
    def doubtful_rows(self) -> list[ReviewRow]:
        return [row for row in self.rows if row.source.alternatives and not row.is_dropped]

    def _sources(self) -> list[CitedAddress]:
        """Return the sources to order. Rows corrected to one address all stay: each has its place in the paper."""
        kept = [row.source for row in self.rows if not row.is_dropped]
        known = {source_key(source.url) for source in kept}
        return kept + [source for source in distinct(self.cleaned_data["added"]) if source_key(source.url) not in known]

    def reviewed(self) -> ReviewedPaper:
        given = self.cleaned_data
        base = SnapshotOrder("", self._user, given["folder"], given["private"])
        return ReviewedPaper(self._sources(), base, given["name"], given["date"])


def _rows(addresses: list[CitedAddress], data: QueryDict | None) -> Iterator[ReviewRow]:
    dropped = set(data.getlist("drop")) if data else set()
    for number, address in enumerate(addresses, 1):
        # A line break is no part of an address: a pasted one may still be wrapped.
        lines = data.get(f"url-{number}", address.url).splitlines() if data else [address.url]
        typed = "".join(map(str.strip, lines))
        error = _error_in(typed) if typed else ""
        is_dropped = bool(error) if data is None else str(number) in dropped or not typed
        yield ReviewRow(number, address, typed, is_dropped, error)


def _error_in(typed: str) -> str:
    try:
        snapshot_url(as_url(typed))
    except Refusal as refusal:
        return str(refusal)
    return ""
