"""Folders: a user's own tree, and the trees of the user's organisations."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.words import fold
from perma.links import text_input
from perma.models import Folder, Link, Organisation, SourceList

MAX_NAME = 200
MAX_DEPTH = 10
MAX_FOLDERS = 1000


@dataclass(frozen=True, slots=True)
class FolderNode:
    folder: Folder
    path: tuple[Folder, ...]
    """From the top folder down to this one."""
    has_children: bool

    @property
    def name(self) -> str:
        return name_of(self.folder)

    @property
    def full_name(self) -> str:
        return " / ".join(map(name_of, self.path))


def name_of(folder: Folder) -> str:
    return folder.name or _("Personal links")


def top_folder(user: User) -> Folder:
    return Folder.objects.get_or_create(owner=user, parent=None)[0]


def folders_of(user_id: int) -> QuerySet[Folder]:
    return Folder.objects.filter(Q(owner=user_id) | Q(organisation__in=Organisation.objects.filter(members=user_id)))


def folder_for(user: User, folder_id: int | None) -> Folder:
    """Return the folder with this id if the user may use it, or the user's top folder for None."""
    if folder_id is None:
        return top_folder(user)
    folder = folders_of(user.pk).filter(id=folder_id).select_related("organisation").first()
    if folder is None:
        raise Refusal(_("You have no such folder."))
    return folder


def tree_of(user: User) -> list[FolderNode]:
    """Return the user's folders depth first: the personal tree, then the organisations' trees."""
    top_folder(user)
    children = defaultdict(list)
    for folder in sorted(folders_of(user.pk).select_related("organisation"), key=lambda folder: fold(folder.name)):
        children[folder.parent_id].append(folder)

    def below(path: tuple[Folder, ...]) -> Iterator[FolderNode]:
        for folder in children[path[-1].id if path else None]:
            yield FolderNode(folder, (*path, folder), bool(children[folder.id]))
            yield from below((*path, folder))

    return list(below(()))


def make_folder(parent: Folder, name: str) -> Folder:
    if _depth(parent) >= MAX_DEPTH:
        raise _too_deep()
    if Folder.objects.filter(owner=parent.owner_id, organisation=parent.organisation_id).count() >= MAX_FOLDERS:
        raise Refusal(_("There can be at most %(limit)d folders.") % {"limit": MAX_FOLDERS})
    folder = Folder(parent=parent, owner_id=parent.owner_id, organisation_id=parent.organisation_id)
    folder.name = _unique_name(folder, name)
    folder.save()
    return folder


@transaction.atomic
def change_folder(folder: Folder, *, name: str | None = None, parent: Folder | None = None) -> None:
    """Rename a folder, or move it within its tree."""
    _require_not_top(folder)
    if parent and parent.id != folder.parent_id:
        if (parent.owner_id, parent.organisation_id) != (folder.owner_id, folder.organisation_id):
            raise Refusal(_("A folder stays with its owner. Move its links instead."))
        level, depth = [folder.id], _depth(parent)
        while level:
            if parent.id in level:
                raise Refusal(_("A folder cannot be moved into itself."))
            level, depth = list(Folder.objects.filter(parent__in=level).values_list("id", flat=True)), depth + 1
        if depth > MAX_DEPTH:
            raise _too_deep()
        folder.parent = parent
    folder.name = _unique_name(folder, folder.name if name is None else name)
    folder.save()


@transaction.atomic
def delete_folder(folder: Folder) -> None:
    _require_not_top(folder)
    if folder.children.exists() or folder.links.exclude(state=Link.State.DELETED).exists():
        raise Refusal(_("Only an empty folder can be deleted. Move what it holds first."))
    folder.links.update(folder=folder.parent)
    folder.own_citations.update(folder=folder.parent)
    SourceList.objects.filter(folder=folder).update(folder=folder.parent)
    folder.delete()


def typed_name(text: str) -> str:
    if not (name := text_input.line(text, MAX_NAME)):
        raise Refusal(_("The name is empty."))
    return name


def _unique_name(folder: Folder, text: str) -> str:
    name = typed_name(text)
    if Folder.objects.filter(parent=folder.parent, name=name).exclude(id=folder.id).exists():
        raise Refusal(_("There is already a folder “%(name)s” there.") % {"name": name})
    return name


def _depth(folder: Folder) -> int:
    return 1 + _depth(folder.parent) if folder.parent else 1


def _too_deep() -> Refusal:
    return Refusal(_("Folders can be at most %(limit)d deep.") % {"limit": MAX_DEPTH})


def _require_not_top(folder: Folder) -> None:
    if folder.parent_id is None:
        raise Refusal(_("A top folder cannot be renamed, moved or deleted."))
