"""The forms for source lists, their entries, and a user's own citation of a link."""

from datetime import date
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from perma.citations.works import CitedWork
from perma.links.actions import MAX_NOTES, MAX_TITLE
from perma.links.folders import tree_of
from perma.links.own_citations import MAX_AUTHOR_LINES, MAX_AUTHOR_NAME, NOTHING, typed_authors, typed_issued
from perma.lists.editing import MAX_LIST_DESCRIPTION, typed_paper_date
from perma.lists.ordering import MAX_ENTRIES, MAX_LIST_NAME, lists_of
from perma.lists.pinpoints import MAX_PINPOINT
from perma.lists.rows import ListRow
from perma.models import OwnCitation, SourceList
from perma.replay.quotes import MAX_QUOTE_LENGTH
from perma.snapshots.snapshot_jobs import MAX_URL_LENGTH
from portal.citing.forms import BaseLinkForm
from portal.citing.paper_forms import MAX_LIST
from portal.common.edit_forms import EditForm
from portal.common.error_responses import refusals_in_form

CORRECTED = ("title", "authors", "issued")
VERBATIM = {"autocapitalize": "none", "spellcheck": "false"}


class NewListForm(forms.Form):
    name = forms.CharField(label=_("The new list's name"), max_length=MAX_LIST_NAME)


class ListForm(BaseLinkForm, EditForm):
    name = forms.CharField(label=_("Name"), max_length=MAX_LIST_NAME)
    description = forms.CharField(
        label=_("Description"),
        help_text=_("Readers see it once you publish the list. Say here whose paper it belongs to."),
        required=False,
        max_length=MAX_LIST_DESCRIPTION,
        widget=forms.Textarea({"rows": 3}),
    )
    paper_date = forms.CharField(
        label=_("The paper's date"),
        help_text=_("For a dead address, you are offered the archive's capture nearest to it."),
        required=False,
        max_length=100,
    )
    field_order = ["name", "description", "paper_date"]

    def __init__(self, data: QueryDict | None, source_list: SourceList) -> None:
        current = {name: getattr(source_list, name) for name in ("name", "description", "private")}
        placed = {"folder": source_list.folder_id, "paper_date": str(source_list.paper_date or "")}
        super().__init__(source_list.author, data, current=current | placed)
        self.initial["folder"] = (
            source_list.folder_id if source_list.folder_id in self._tree else next(iter(self._tree))
        )
        self.fields["folder"].label = _("The folder of its new snapshots")
        self.fields["private"].label = _("Its new snapshots are private")
        self.fields["private"].help_text = _("A private link is left out when the list is published.")

    def clean_paper_date(self) -> date | None:
        with refusals_in_form(self, "paper_date"):
            return typed_paper_date(self.cleaned_data["paper_date"])
        return None


class SourcesForm(forms.Form):
    addresses = forms.CharField(
        label=_("Addresses"),
        help_text=_("Addresses, permanent links or their codes, one on each line; or whole references."),
        max_length=MAX_LIST,
        widget=forms.Textarea({"rows": 8, **VERBATIM}),
    )


class PlaceForm(forms.Form):
    """The fields that say where in a page a citation points."""

    pinpoint = forms.CharField(
        label=_("Pinpoint"),
        help_text=_("What follows # in the address, such as clen-20, or page=3 in a PDF. The link opens there."),
        required=False,
        max_length=MAX_PINPOINT,
        widget=forms.TextInput(VERBATIM),
    )
    quote = forms.CharField(
        label=_("Quotation"),
        help_text=_("Readers will find it marked. Write … for words that you leave out."),
        required=False,
        max_length=MAX_QUOTE_LENGTH,
        widget=forms.Textarea({"rows": 3}),
    )


class AddToListForm(PlaceForm):
    source_list = forms.TypedChoiceField(label=_("List"), coerce=int, required=False, empty_value=None)
    name = forms.CharField(label=_("Or a new list's name"), required=False, max_length=MAX_LIST_NAME)
    field_order = ["source_list", "name"]

    def __init__(self, user: User, data: QueryDict | None, initial: dict[str, str], *, one_link: bool) -> None:
        super().__init__(data, initial=initial)
        self._lists = {source_list.id: source_list for source_list in lists_of(user)}
        choices = [(pk, source_list.title[:80]) for pk, source_list in self._lists.items()]
        self.fields["source_list"].choices = choices  # type: ignore[attr-defined]
        if not choices:
            del self.fields["source_list"]
            self.fields["name"].label, self.fields["name"].required = NewListForm.base_fields["name"].label, True
        if not one_link:
            del self.fields["pinpoint"], self.fields["quote"]

    def clean(self) -> None:
        chosen = self.cleaned_data["source_list"] = self._lists.get(self.cleaned_data.get("source_list") or 0)
        if not (chosen or self.cleaned_data.get("name") or self.errors):
            self.add_error("name", _("Choose a list, or name a new one."))


class CorrectionForm(EditForm):
    """A citation's title, authors and date as they now stand. Only those that the user changes become corrections."""

    title = forms.CharField(
        label=_("Title"), help_text=_("Leave it empty to use the page's own."), required=False, max_length=MAX_TITLE
    )
    authors = forms.CharField(
        label=_("Authors"),
        help_text=_("One on each line. Write a person as Novak, Ana, and a body in braces, as {Računsko sodišče}."),
        required=False,
        max_length=MAX_AUTHOR_LINES * (MAX_AUTHOR_NAME + 2),
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
    )
    issued = forms.CharField(
        label=_("Date of publication"),
        help_text=_("A year, a month or a day. Leave it empty if the page has none."),
        required=False,
        max_length=100,
    )

    def __init__(self, data: QueryDict | None, work: CitedWork | None, current: dict[str, Any]) -> None:
        if work:
            names = (name.inverted if name.given else f"{{{name.family}}}" for name in work.authors)
            current = current | {"title": work.title, "authors": "\n".join(names), "issued": work.issued_iso}
        super().__init__(data, current=current)
        if work is None:
            for name in CORRECTED:
                del self.fields[name]

    def clean_authors(self) -> str:
        with refusals_in_form(self, "authors"):
            return typed_authors(self.cleaned_data["authors"]) or NOTHING
        return ""

    def clean_issued(self) -> str:
        with refusals_in_form(self, "issued"):
            return typed_issued(self.cleaned_data["issued"]) or NOTHING
        return ""

    def changed(self, *names: str) -> dict[str, Any]:
        return {name: value for name, value in self.changes.items() if name in names}


class OwnCitationForm(CorrectionForm):
    """A link that the user does not manage also has a folder and notes of the user's own."""

    folder = forms.TypedChoiceField(label=_("Folder"), coerce=int)
    notes = forms.CharField(
        label=_("Notes"),
        help_text=_("Readers do not see them."),
        required=False,
        max_length=MAX_NOTES,
        widget=forms.Textarea({"rows": 4}),
    )

    def __init__(self, data: QueryDict | None, work: CitedWork, own: OwnCitation, *, managed: bool) -> None:
        self._tree = {node.folder.id: node for node in tree_of(own.user) if node.folder.owner_id}
        filed = {"folder": own.folder_id or next(iter(self._tree)), "notes": own.notes}
        super().__init__(data, work, filed)
        choices = [(pk, node.full_name) for pk, node in self._tree.items()]
        self.fields["folder"].choices, self.fields["folder"].required = choices, False  # type: ignore[attr-defined]
        if managed:
            del self.fields["folder"], self.fields["notes"]

    def clean_folder(self) -> Any:
        chosen = self._tree.get(self.cleaned_data["folder"])
        return chosen and chosen.folder


class EntryForm(PlaceForm, CorrectionForm):
    url = forms.CharField(
        label=_("Address"),
        help_text=_("Another address gets a new snapshot."),
        max_length=MAX_URL_LENGTH,
        widget=forms.TextInput({"inputmode": "url", **VERBATIM}),
    )
    place = forms.IntegerField(label=_("Its place in the list"), min_value=1, max_value=MAX_ENTRIES, required=False)
    field_order = ["url", "pinpoint", "quote", *CORRECTED]

    def __init__(self, data: QueryDict | None, row: ListRow, work: CitedWork | None, place: int) -> None:
        current = {"url": row.page, "pinpoint": row.pinpoint, "quote": row.entry.quote, "place": place}
        super().__init__(data, work, current)
