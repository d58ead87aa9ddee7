"""Perma's folders, organizations and user."""

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from perma.links.folders import FolderNode, change_folder, delete_folder, folder_for, make_folder
from perma.models import Organisation
from portal.citing.perma_api.protocol import InvalidFields, RequestFields, blaming, listed
from portal.citing.perma_api.serializers import Json, PermaSerializer
from portal.common.permissions import SignedInRequest


def user(request: SignedInRequest) -> Json:
    return PermaSerializer(request).user()


def folders(request: SignedInRequest, parent: str = "") -> Json:
    shapes, within = PermaSerializer(request), _branch(request, parent).folder.id if parent else None
    return listed(request, [one for one in shapes.tree.values() if one.folder.parent_id == within], shapes.folders)


def make(request: SignedInRequest, parent: str = "") -> Json:
    sent = RequestFields(request)
    if not parent and sent.number("parent") is None:
        raise InvalidFields("parent", _("A new folder needs the folder that it goes in."))
    with blaming("parent"):
        within = _branch(request, parent).folder if parent else folder_for(request.user, sent.number("parent"))
    with blaming("name"):
        return folder(request, str(make_folder(within, sent.text("name") or "").id))


def folder(request: SignedInRequest, id: str) -> Json:
    return PermaSerializer(request).folders([_branch(request, id)])[0]


def change(request: SignedInRequest, id: str) -> Json:
    sent = RequestFields(request)
    with blaming("parent"):
        parent = None if sent.number("parent") is None else folder_for(request.user, sent.number("parent"))
    with blaming("parent" if parent else "name"):
        change_folder(_branch(request, id).folder, name=sent.text("name"), parent=parent)
    return folder(request, id)


def move(request: SignedInRequest, parent: str, id: str) -> Json:
    with blaming("parent"):
        change_folder(_branch(request, id).folder, parent=_branch(request, parent).folder)
    return folder(request, id)


def delete(request: SignedInRequest, id: str) -> None:
    delete_folder(_branch(request, id).folder)


def organisations(request: SignedInRequest) -> Json:
    ours = Organisation.objects.filter(members=request.user).order_by("name", "id")
    return listed(request, ours, PermaSerializer(request).organisations)


def organisation(request: SignedInRequest, id: str) -> Json:
    return PermaSerializer(request).organisations([get_object_or_404(Organisation, id=id, members=request.user)])[0]


def _branch(request: SignedInRequest, id: str) -> FolderNode:
    if branch := PermaSerializer(request).tree.get(int(id)):
        return branch
    raise Http404
