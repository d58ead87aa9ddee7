"""The fields with which staff say where new material goes: into a collection that exists, or into a new one."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from ingest.archive.collections import DEFAULT_COLLECTION, MAX_NAME, ensure_collection, find_collection, name_of
from ingest.archive.models import Collection
from ingest.exceptions import Refusal
from perma.links.reconcile import SNAPSHOTS, WITHDRAWN
from portal.common.labels import COLLECTION_TITLES, collection_title

NEW_UNPUBLISHED, NEW_PUBLIC = "+unpublished", "+public"
SNAPSHOT_COLLECTIONS = (name_of(SNAPSHOTS), name_of(WITHDRAWN))


def crawl_collections() -> QuerySet[Collection]:
    """Return the collections into which staff can put archive files."""
    return Collection.objects.filter(outside=False).exclude(name__in=SNAPSHOT_COLLECTIONS).order_by("name")


def with_visibility(collection: Collection) -> str:
    label = _("%(title)s (public)") if collection.published else _("%(title)s (unpublished)")
    return label % {"title": collection_title(collection.title)}


class CollectionFields(forms.Form):
    """The base of a form that puts material into a collection. Nothing is chosen at first.

    A choice's value holds the visibility that the person saw, so a collection that was published since is refused.
    """

    collection = forms.ChoiceField(
        label=_("Collection"),
        error_messages={"invalid_choice": _("That collection has changed since you opened this form. Choose again.")},
    )
    new_collection = forms.CharField(label=_("Title, for a new collection"), max_length=MAX_NAME, required=False)
    other_choices: tuple[tuple[str, Any], ...] = ()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._existing = {row.name if row.published else f"{row.name}:unpublished": row for row in crawl_collections()}
        field: Any = self.fields["collection"]
        field.choices = [
            ("", _("Choose…")),
            *((value, with_visibility(collection)) for value, collection in self._existing.items()),
            (NEW_UNPUBLISHED, _("A new collection, unpublished")),
            (NEW_PUBLIC, _("A new collection, public at once")),
            *self.other_choices,
        ]

    def clean_new_collection(self) -> str:
        chosen, title = self.cleaned_data.get("collection"), str(self.cleaned_data["new_collection"])
        try:
            if chosen in (NEW_UNPUBLISHED, NEW_PUBLIC):
                check_new_title(title, published=chosen == NEW_PUBLIC)
            elif chosen and title:
                raise Refusal(_("Choose a new collection above, or leave this empty."))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return title

    def chosen_collection(self) -> Collection:
        """Return the collection, creating a new one. Call it once all else is checked, and never in a transaction."""
        chosen, title = self.cleaned_data["collection"], self.cleaned_data["new_collection"]
        if chosen in self._existing:
            return self._existing[chosen]
        check_new_title(title, published=chosen == NEW_PUBLIC)
        return ensure_collection(title, published=chosen == NEW_PUBLIC)


def check_new_title(title: str, *, published: bool) -> None:
    """Refuse a title for a new collection that is missing, taken or reserved."""
    if not title:
        raise Refusal(_("Give the new collection a title."))
    # A built-in collection is shown under its translated title.
    built_in = [stored for stored, shown in COLLECTION_TITLES.items() if name_of(str(shown)) == name_of(title)]
    if taken := next(filter(None, map(find_collection, [title, *built_in])), None):
        message = _("There is already such a collection: %(collection)s. Choose it above, or give another title.")
        raise Refusal(message % {"collection": with_visibility(taken)})
    if name_of(title) in SNAPSHOT_COLLECTIONS or (name_of(title) == DEFAULT_COLLECTION and not published):
        raise Refusal(_("The archive keeps this title for a collection of its own. Give another."))
