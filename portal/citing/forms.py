"""The forms for snapshots, links and organisations."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from perma.links.actions import MAX_DESCRIPTION, MAX_NOTES, MAX_TITLE, check_move, check_privacy_change
from perma.links.folders import MAX_NAME, tree_of
from perma.links.organisations import sight_change
from perma.models import Folder, Link, QualityWarning
from portal.common.edit_forms import EditForm
from portal.common.error_responses import refusals_in_form


class BaseLinkForm(forms.Form):
    """The fields that all link forms share: the folder and privacy."""

    folder = forms.TypedChoiceField(label=_("Folder"), coerce=int, required=False, empty_value=None)
    private = forms.BooleanField(
        label=_("Private"),
        help_text=_("Only you, and the members of the folder's organisation, can open it."),
        required=False,
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._tree = {node.folder.id: node for node in tree_of(user)}
        choices = [(pk, node.full_name) for pk, node in self._tree.items()]
        self.fields["folder"].choices = choices  # type: ignore[attr-defined]

    def clean_folder(self) -> Folder | None:
        chosen = self._tree.get(self.cleaned_data["folder"])
        return chosen.folder if chosen else None


class SnapshotForm(BaseLinkForm):
    url = forms.CharField(
        label=_("The page's address"),
        widget=forms.TextInput(
            {"inputmode": "url", "autocapitalize": "none", "spellcheck": "false", "placeholder": "https://"}
        ),
    )


class LinkForm(BaseLinkForm, EditForm):
    """A link's details. A move that changes who sees the link says so first, and is made at the second save."""

    title = forms.CharField(
        label=_("Title"), help_text=_("Leave it empty to use the page's own."), required=False, max_length=MAX_TITLE
    )
    description = forms.CharField(
        label=_("Description"), help_text=_("Readers see it."), required=False, max_length=MAX_DESCRIPTION
    )
    notes = forms.CharField(
        label=_("Notes"),
        help_text=_("Readers do not see them."),
        required=False,
        max_length=MAX_NOTES,
        widget=forms.Textarea({"rows": 4}),
    )
    announced_folder = forms.CharField(widget=forms.HiddenInput, required=False, max_length=20)
    field_order = ["title", "description", "notes"]

    def __init__(self, user: User, data: QueryDict | None, link: Link) -> None:
        current = {name: getattr(link, name) for name in ("title", "description", "notes", "private")}
        super().__init__(user, data, current=current | {"folder": link.folder_id})
        self._user, self._link = user, link
        if link.private and link.holds_secret:
            self.fields["private"].help_text = QualityWarning.SECRET.label

    def clean(self) -> None:
        if self.cleaned_data["private"] != self._link.private:
            with refusals_in_form(self, "private"):
                check_privacy_change(self._link, by=self._user)
        if folder := self.cleaned_data.get("folder"):
            with refusals_in_form(self, "folder"):
                check_move(self._link, folder, by=self._user)
                self._announce_move(folder)

    def _announce_move(self, folder: Folder) -> None:
        change = sight_change(self._link.folder, folder)
        if any(change.values()) and self.cleaned_data.get("announced_folder") != str(folder.id):
            self.data["announced_folder"] = str(folder.id)  # type: ignore[index]
            sentences = {
                "gains_sight": _("This move shows the link and its notes to: %s."),
                "loses_sight": _("This move takes the link out of the folders of: %s."),
            }
            said = [sentences[key] % ", ".join(names) for key, names in change.items() if names]
            self.add_error("folder", " ".join([*said, str(_("Save again to move it."))]))


class NewFolderForm(forms.Form):
    name = forms.CharField(label=_("The new folder's name"), max_length=MAX_NAME)


class FolderForm(EditForm):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME)


class NewOrganisationForm(forms.Form):
    name = forms.CharField(label=_("The name of your journal or group"), max_length=MAX_NAME)


class MemberForm(forms.Form):
    username = forms.CharField(
        label=_("Their username"),
        max_length=150,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )


class OrganisationForm(EditForm):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME)
    default_to_private = forms.BooleanField(label=_("New links in its folders are private"), required=False)
